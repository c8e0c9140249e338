import type { Home } from '@gonggong/daemon';
import type { Command } from 'commander';
import { interrupted, version } from '../program.ts';

/** Loaded on demand, so that `--help` and the server start without it. */
export const loadDaemon = () => import('@gonggong/daemon');

/** Runs the daemon until `until` resolves or the server refuses it. */
export async function runDaemon(home: Home, until: Promise<undefined>) {
  const { startDaemon } = await loadDaemon();
  const daemon = await startDaemon({
    homeDir: home.dir,
    env: process.env,
    version,
    logLevel: process.env.GONGGONG_LOG_LEVEL,
  });
  void daemon.connected.then(() => console.log('This machine is online.'));
  const refusal = await Promise.race([until, daemon.refused]);
  await daemon.close();
  if (refusal) throw refusal;
}

export function daemonCommands(program: Command) {
  program
    .command('daemon')
    .description("run this machine's Bots, in the foreground")
    .action(async () => runDaemon((await loadDaemon()).openHome(), interrupted()));
}
