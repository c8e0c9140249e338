import type { Command } from 'commander';
import { interrupted, version } from '../program.ts';

/** Loaded on demand, so that `--help` and the server start without it. */
export const loadDaemon = () => import('@gonggong/daemon');

/** Runs the daemon until `until` resolves or the server refuses it. */
export async function runDaemon(homeDir: string, until: Promise<undefined>) {
  const { startDaemon } = await loadDaemon();
  const daemon = await startDaemon({
    homeDir,
    env: process.env,
    version,
    logLevel: process.env.GONGGONG_LOG_LEVEL,
  });
  void daemon.connected.then(() => console.log('This machine is online.'));
  const refusal = await Promise.race([until, daemon.refused]);
  await daemon.close();
  if (refusal) throw refusal;
}

export function machineCommands(program: Command) {
  program
    .command('connect')
    .description('bind this machine to your account on a server')
    .argument('<server-url>')
    .argument('<code>', 'from Machines in the web app')
    .option('--run', 'go on as the daemon')
    .action(async (serverUrl: string, code: string, { run }: { run?: true }) => {
      const { bindMachine, defaultHomeDir, Home } = await loadDaemon();
      const { owner } = await bindMachine(new Home(defaultHomeDir()), serverUrl, code);
      console.log(`This machine is bound to ${owner}.`);
      if (run) await runDaemon(defaultHomeDir(), interrupted());
    });

  program
    .command('daemon')
    .description("run this machine's Bots, in the foreground")
    .action(async () => runDaemon((await loadDaemon()).defaultHomeDir(), interrupted()));
}
