import { setTimeout as sleep } from 'node:timers/promises';
import type { Home } from '@gonggong/daemon';
import { type Command, Option } from 'commander';
import { handOver, reportTo } from '../handover.ts';
import { trimWhenIdle } from '../idle-memory.ts';
import { complain, interrupted, version } from '../program.ts';

const TAKEOVER_CHECK_MS = 2000;
const STOP_TIMEOUT_MS = 30_000;

/** Loaded on demand, so that `--help` and the server start without it. */
export const loadDaemon = () => import('@gonggong/daemon');

export interface Launch {
  /** The one-file daemon that this process runs, which an upgrade replaces. */
  ownFile?: string;
  asService?: boolean;
}

/** Runs the daemon until `until` resolves or it is stopped. Throws if the server refuses it. */
export async function runDaemon(home: Home, until: Promise<undefined>, launch: Launch = {}) {
  const { startDaemon } = await loadDaemon();
  const daemon = await startDaemon({
    ...launch,
    homeDir: home.dir,
    env: process.env,
    version,
    logLevel: process.env.GONGGONG_LOG_LEVEL,
  });
  trimWhenIdle();
  void daemon.connected.then(() => console.log('This machine is online.'));
  const ending = await Promise.race([until, daemon.ended, reportTo(daemon.connected)]);
  await daemon.close();
  if (ending === 'restart' && launch.ownFile) {
    console.log('Starting the upgraded daemon…');
    const args = launch.asService ? ['daemon', '--service', home.dir] : ['daemon'];
    process.exit(await handOver(home, launch.ownFile, args, until));
  }
  // A service must not be started again for what only its owner can mend.
  if (ending instanceof Error && !launch.asService) throw ending;
  if (ending instanceof Error) complain(ending);
}

/** A service waits its turn, so that installing it cuts no run short. */
async function runAsService(dir: string, launch: Launch) {
  const { Home, isDaemonRunning, readBinding, readServiceEnv } = await loadDaemon();
  const home = new Home(dir);
  Object.assign(process.env, await readServiceEnv(home));
  while (await isDaemonRunning(home)) await sleep(TAKEOVER_CHECK_MS);
  if (await readBinding(home)) await runDaemon(home, interrupted(), { ...launch, asService: true });
  else complain('This machine is not bound');
}

/** True if there was a daemon to stop. */
export async function stopDaemon(home: Home) {
  const { askDaemon } = await loadDaemon();
  const asked = await askDaemon(home, 'stop');
  const deadline = Date.now() + STOP_TIMEOUT_MS;
  while (asked && (await askDaemon(home, 'status').catch(() => undefined))?.pid === asked.pid) {
    if (Date.now() > deadline) throw new Error(`The daemon, process ${asked.pid}, does not end`);
    await sleep(50);
  }
  return Boolean(asked);
}

export function daemonCommands(program: Command, launch: Launch) {
  program
    .command('daemon')
    .description("run this machine's Bots, in the foreground")
    .addOption(new Option('--service <home>').hideHelp())
    .action(async ({ service }: { service?: string }) => {
      if (service) await runAsService(service, launch);
      else await runDaemon((await loadDaemon()).openHome(), interrupted(), launch);
      process.exit();
    });

  // The daemon starts this, to capture a window in a process apart.
  program.command('window-host <task>', { hidden: true }).action(async (task: string) => {
    await (await (await loadDaemon()).loadWindowHost()).runWindowHost(JSON.parse(task));
    process.exit();
  });

  program
    .command('stop')
    .description('end the daemon; runs in progress end as interrupted')
    .action(async () => {
      const stopped = await stopDaemon((await loadDaemon()).openHome());
      console.log(stopped ? 'The daemon has ended.' : 'No daemon is running.');
    });
}
