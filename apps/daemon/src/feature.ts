import type { DaemonCommand, DaemonRequest, ResultOf, RunResult, ToDaemon } from '@gonggong/protocol';
import type { Logger } from 'pino';
import type { Home } from './home/home.ts';
import type { Dialer } from './link/dialer.ts';
import type { Link } from './link/link.ts';
import type { Spool } from './link/spool.ts';
import type { Processes } from './processes/processes.ts';
import type { Turn } from './sessions/turn.ts';

/** What the composition root can hand to a feature. Each takes only the parts that it names. */
export interface Platform {
  home: Home;
  log: Logger;
  dialer: Dialer;
  link: Pick<Link, 'send' | 'online'>;
  spool: Spool;
  processes: Processes;
  /** The environment that the daemon was started with. */
  env: NodeJS.ProcessEnv;
  version: string;
}

/** Everything that a feature plugs into the daemon. */
export interface Feature {
  /** A command can arrive more than once. `welcome` is the moment to repeat reports. */
  commands?: { [T in DaemonCommand['t']]?: (command: ToDaemon<T>) => unknown };
  /** A thrown `Problem` reaches whoever asked. */
  requests?: { [T in DaemonRequest['t']]?: (request: ToDaemon<T>) => Promise<ResultOf<T>> };
  /** Before the agent is prompted, in feature order. It may set `turn.launch`, or throw a `TurnFailure`. */
  prepareTurn?(turn: Turn): Promise<void> | void;
  /** After the agent has stopped and before `run.done`, in reverse order, however the turn went. */
  finishTurn?(turn: Turn, result: RunResult): Promise<void> | void;
  close?(): Promise<void> | void;
}
