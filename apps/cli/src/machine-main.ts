// The entry of the one-file daemon that a server hands to its members' machines.
import { joinCommand } from './commands/join.ts';
import { machineCommands } from './commands/machine.ts';
import { runProgram } from './program.ts';

void runProgram((program) => {
  machineCommands(program, { ownFile: import.meta.filename });
  joinCommand(program, import.meta.filename);
});
