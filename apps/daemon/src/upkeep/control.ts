import type { Check, DaemonStatus } from '@gonggong/protocol';
import type { Home } from '../home/home.ts';
import { askLockHolder } from '../home/lock.ts';

/** What the CLI can ask of the daemon that runs on its home. */
export interface Control {
  status(): Promise<DaemonStatus>;
  doctor(): Promise<Check[]>;
  upgrade(): Promise<DaemonStatus>;
  /** The CLI has installed something or changed a setting. */
  refresh(): Promise<DaemonStatus>;
  stop(): Promise<DaemonStatus>;
}

/** Undefined when no daemon runs. */
export async function askDaemon<C extends keyof Control>(home: Home, command: C) {
  return (await askLockHolder(home, command))?.result as Awaited<ReturnType<Control[C]>> | undefined;
}
