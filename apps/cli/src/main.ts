import { machineCommands } from './commands/machine.ts';
import { moveCommand } from './commands/move.ts';
import { serverCommands } from './commands/server.ts';
import { workspaceCommands } from './commands/workspaces.ts';
import { runProgram } from './program.ts';

await runProgram(serverCommands, moveCommand, machineCommands, workspaceCommands);
