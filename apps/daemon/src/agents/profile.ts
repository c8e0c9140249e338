import type * as acp from '@agentclientprotocol/sdk';
import type { Action, AgentInfo } from '@gonggong/protocol';
import type { Command } from '../processes/processes.ts';
import type { Turn } from '../sessions/turn.ts';

/** All that is particular to one agent. A new ACP agent is a new profile and nothing else. */
export interface AgentProfile {
  describe(): Promise<AgentInfo>;
  /** How to start the adapter. Installs it first where that is needed, or throws a `TurnFailure`. */
  command(turn: Turn): Promise<Command>;
  /** What a permission request asks for. `call` has the earlier updates of that tool call merged in. */
  toAction(call: acp.ToolCallUpdate, request: acp.RequestPermissionRequest): Action;
}
