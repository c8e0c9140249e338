import { randomUUID } from 'node:crypto';
import type { Action, PolicyReason } from '@gonggong/protocol';
import type { Feature } from '../feature.ts';
import type { Turn } from '../sessions/turn.ts';

export interface Permission {
  allowed: boolean;
  /** For the agent: why not. */
  reason?: string;
}

/** The one gate for all that an agent wants to do. It waits for a person where the policy asks. */
export type Authorize = (turn: Turn, action: Action, signal?: AbortSignal) => Promise<Permission>;

export function permissions(): Feature & { authorize: Authorize } {
  const waiting = new Map<string, (permission: Permission) => void>();

  function ask(turn: Turn, action: Action, why: PolicyReason, signal: AbortSignal) {
    return new Promise<Permission>((resolve) => {
      const approvalId = randomUUID();
      const withdraw = () => settle({ allowed: false, reason: 'The turn was stopped' });
      const settle = (permission: Permission) => {
        signal.removeEventListener('abort', withdraw);
        waiting.delete(approvalId);
        turn.openCards--;
        resolve(permission);
      };
      turn.openCards++;
      if (signal.aborted) return withdraw();
      waiting.set(approvalId, settle);
      signal.addEventListener('abort', withdraw);
      turn.send({ t: 'approval.request', approvalId, action, why });
    });
  }

  return {
    commands: {
      'approval.decision': ({ approvalId, decision, reason }) =>
        waiting.get(approvalId)?.({ allowed: decision === 'allow', reason }),
    },
    async authorize(turn, action, signal = turn.signal) {
      if (turn.policy.tier === 'full') return { allowed: true };
      if (turn.policy.tier === 'read-only') return { allowed: false, reason: 'This Bot is read-only' };
      return ask(turn, action, 'tier', AbortSignal.any([turn.signal, signal]));
    },
  };
}
