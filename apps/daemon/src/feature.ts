import type * as acp from '@agentclientprotocol/sdk';
import type { TunnelStream } from '@gonggong/mux';
import type {
  Check,
  DaemonCommand,
  DaemonRequest,
  ResultOf,
  RunResult,
  ToDaemon,
  ToolInput,
  ToolName,
  TunnelTarget,
} from '@gonggong/protocol';
import type { Logger } from 'pino';
import type { Seating } from './agents/profile.ts';
import type { Home } from './home/home.ts';
import type { Dialer } from './link/dialer.ts';
import type { Link } from './link/link.ts';
import type { Secrets } from './link/secrets.ts';
import type { Outgoing, Spool } from './link/spool.ts';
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
  /** What is added here is masked in every message to the server. */
  secrets: Secrets;
  /** The environment that the daemon was started with. */
  env: NodeJS.ProcessEnv;
  version: string;
}

/** One call of a built-in MCP tool. */
export interface ToolUse<N extends ToolName> {
  input: ToolInput<N>;
  turn: Turn;
  /** Aborted when the agent gives up on the call, or the turn ends. */
  signal: AbortSignal;
  /** For a server tool: has the server answer, with this input or another. */
  forward(input?: ToolInput<N>): Promise<string>;
}

/** Everything that a feature plugs into the daemon. */
export interface Feature {
  /** A command can arrive more than once. `welcome` is the moment to repeat reports. */
  commands?: { [T in DaemonCommand['t']]?: (command: ToDaemon<T>) => unknown };
  /** A thrown `Problem` reaches whoever asked. */
  requests?: { [T in DaemonRequest['t']]?: (request: ToDaemon<T>) => Promise<ResultOf<T>> };
  /**
   * Built-in MCP tools. The text returned, or the message of what is thrown, goes to the agent.
   * A server tool is forwarded as it is, unless a feature wraps it here.
   */
  tools?: { [N in ToolName]?: (use: ToolUse<N>) => Promise<string> };
  /** Sets in `seating.launch` what `prepareTurn` would, with no other effect, so that an adapter can start early. */
  foreseeLaunch?(seating: Seating): Promise<void> | void;
  /** Answers the tunnel's streams, with `respond` and then the body. What it throws resets the stream. */
  targets?: {
    [K in TunnelTarget['kind']]?: (
      stream: TunnelStream,
      target: Extract<TunnelTarget, { kind: K }>,
    ) => Promise<unknown>;
  };
  /** Before the agent is prompted, in feature order. It may set `turn.launch`, or throw a `TurnFailure`. */
  prepareTurn?(turn: Turn): Promise<void> | void;
  /** After the agent has stopped and before `run.done`, in reverse order, however the turn went. */
  finishTurn?(turn: Turn, result: RunResult): Promise<void> | void;
  /** At start, in place of `finishTurn`, for each run that a crash cut short. */
  recoverTurn?(runId: string, send: (message: Outgoing) => void): Promise<void>;
  /** Answers one of the agent's own question forms. `tell` gives the agent what the form has no field for. */
  elicit?(
    turn: Turn,
    request: acp.CreateElicitationRequest,
    signal: AbortSignal,
    tell: (text: string) => void,
  ): Promise<acp.CreateElicitationResponse>;
  /** Whether it has work besides turns that a restart would cut short. Automatic upgrades wait for it. */
  busy?(): boolean;
  /** Its line in `gonggong doctor`. */
  diagnose?(): Promise<Check | undefined>;
  close?(): Promise<void> | void;
}
