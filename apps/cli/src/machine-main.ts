// The entry of the one-file daemon that a server hands to its members' machines.
import { joinCommand } from './commands/join.ts';
import { machineCommands } from './commands/machine.ts';
import { workspaceCommands } from './commands/workspaces.ts';
import { runProgram } from './program.ts';

await runProgram(machineCommands, workspaceCommands, (program) => joinCommand(program, import.meta.filename));
