import type { Command } from 'commander';
import { ceilingCommands } from './ceiling.ts';
import { connectCommands } from './connect.ts';
import { daemonCommands } from './daemon.ts';

/** Everything that a member's machine needs, and so all that the one-file daemon has. */
export function machineCommands(program: Command) {
  program.commandsGroup('On a machine that runs Bots:');
  connectCommands(program);
  daemonCommands(program);
  ceilingCommands(program);
}
