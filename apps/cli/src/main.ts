import { dataCommands } from './commands/data.ts';
import { machineCommands } from './commands/machine.ts';
import { moveCommand } from './commands/move.ts';
import { serverCommands } from './commands/server.ts';
import { runProgram } from './program.ts';

await runProgram(serverCommands, dataCommands, moveCommand, machineCommands);
