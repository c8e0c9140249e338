import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Home } from '@gonggong/daemon';
import { complain } from './program.ts';

const TRIAL_MS = 60_000;
/** A successor that has replaced its file in turn asks for this, so that at most one process ever waits. */
const EXIT_RESTART = 75;

const isSuccessor = () => Boolean(process.send && process.env.GONGGONG_SUCCESSOR);

/** In a daemon that `handOver` started: reports that it is online, and ends if the one that watches it does. */
export function reportTo(online: Promise<void>): Promise<undefined> {
  if (!isSuccessor()) return new Promise(() => {});
  void online.then(() => process.connected && process.send?.('online'));
  return once(process, 'disconnect').then(() => undefined);
}

async function runSuccessor(
  file: string,
  args: string[],
  home: Home,
  stop: Promise<undefined>,
  onTrial: boolean,
) {
  const env = { ...process.env, GONGGONG_HOME: home.dir, GONGGONG_SUCCESSOR: '1' };
  const child = spawn(process.execPath, [file, ...args], {
    env,
    stdio: ['ignore', 1, 2, 'ipc'],
    windowsHide: true,
  });
  let excused = !onTrial;
  const deadline = setTimeout(() => excused || child.kill('SIGKILL'), TRIAL_MS);
  child.once('message', () => {
    excused = true;
  });
  void stop.then(() => {
    excused = true;
    // Unlike a signal, this lets it end in order on Windows too.
    if (child.connected) child.disconnect();
  });
  const [code] = await once(child, 'exit');
  clearTimeout(deadline);
  return { code: (code ?? 1) as number, excused };
}

/**
 * Runs the upgraded `file` in place of this daemon, and returns its exit code. This process stays,
 * since a terminal or a service watches it, and puts the old file back if the new one does not get online.
 */
export async function handOver(home: Home, file: string, args: string[], stop: Promise<undefined>) {
  if (isSuccessor()) return EXIT_RESTART;
  const { rollBackDaemon } = await import('@gonggong/daemon');
  for (let onTrial = true; ; ) {
    const { code, excused } = await runSuccessor(file, args, home, stop, onTrial);
    if (excused && code !== EXIT_RESTART) return code;
    onTrial = excused;
    if (excused) continue;
    const cause = 'The new daemon did not get online, so the old one is back';
    await rollBackDaemon(home, file, cause);
    complain(cause);
  }
}
