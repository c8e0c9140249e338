import type { DaemonCommand, DaemonRequest, WebEvent, WireError, Without } from '@gonggong/protocol';
import type { Topic } from './bus/bus.ts';

/** Ends a user's sockets: all of them, or those of one sign-in. */
export interface SignOut {
  t: 'signed-out';
  sessionId?: string;
}

/** Ends a machine's sockets: those older than a new connection, or all when it is revoked. */
export type Eviction = { t: 'replaced'; by: string } | { t: 'revoked' };

/** A machine's own error travels inside the reply, apart from the bus's failure to find the machine. */
export interface MachineReply {
  result?: unknown;
  error?: WireError;
}

export const topics = {
  team: 'team' as Topic<WebEvent>,
  group: (id: string) => `group.${id}` as Topic<WebEvent>,
  user: (id: string) => `user.${id}` as Topic<WebEvent | SignOut>,
  machineCommands: (id: string) => `machine.${id}.commands` as Topic<DaemonCommand>,
  machineEvictions: (id: string) => `machine.${id}.evictions` as Topic<Eviction>,
  machineRequests: (id: string) =>
    `machine.${id}.requests` as Topic<
      { request: Without<DaemonRequest, 'requestId'>; timeoutMs: number },
      MachineReply
    >,
  /** Answers once everything that the machine has sent so far is committed. */
  machineFlush: (id: string) => `machine.${id}.flush` as Topic<null, null>,
};
