import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { listProcesses, MARK_VARIABLE, type ProcessEntry, withDescendants } from './process-table.ts';

const TERMINATE_GRACE_MS = 2000;

export interface Command {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface ProcessTree {
  child: ChildProcessWithoutNullStreams;
  /** The child and everything that it started, also what has since left its process group or lost its parent. */
  pids(): Promise<number[]>;
  kill(): Promise<void>;
}

/** Asks the processes to end, and kills those that are still there after a grace. */
export async function endProcesses(find: () => Promise<number[]>) {
  const deadline = Date.now() + TERMINATE_GRACE_MS;
  const asked = new Set<number>();
  for (let pids = await find(); pids.length > 0; pids = await find()) {
    const late = Date.now() > deadline;
    for (const pid of pids.filter((pid) => late || !asked.has(pid))) {
      asked.add(pid);
      try {
        process.kill(pid, late ? 'SIGKILL' : 'SIGTERM');
      } catch {
        // It ended by itself.
      }
    }
    if (late) return;
    await sleep(40);
  }
}

/** Starts processes so that they can be found again: each carries a mark that its descendants inherit. */
export class Processes {
  constructor(private readonly homeId: string) {}

  spawn({ program, args, cwd, env }: Command): ProcessTree {
    const mark = `${this.homeId}:${randomUUID()}`;
    const child = spawn(program, args, {
      cwd,
      env: { ...env, [MARK_VARIABLE]: mark },
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    const isChild = (pid: number) =>
      pid === child.pid && child.exitCode === null && child.signalCode === null;
    const pids = () => this.find((entry) => entry.mark === mark || isChild(entry.pid));
    return { child, pids, kill: () => endProcesses(pids) };
  }

  /** Ends all that any daemon on this home has started: at start, what a crash left behind. */
  reap() {
    return endProcesses(() => this.find(({ mark }) => mark?.startsWith(`${this.homeId}:`) ?? false));
  }

  private async find(isRoot: (entry: ProcessEntry) => boolean) {
    return withDescendants(await listProcesses(), isRoot).filter((pid) => pid !== process.pid);
  }
}
