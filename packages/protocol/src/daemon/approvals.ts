import { z } from 'zod';
import { Action, PolicyReason } from '../action.ts';
import { Id } from '../common.ts';
import { message, runMessage } from './message.ts';

export const toServer = [
  runMessage('approval.request', { approvalId: Id, action: Action, why: PolicyReason }),
] as const;

export const toDaemon = [
  message('approval.decision', {
    runId: Id,
    approvalId: Id,
    decision: z.enum(['allow', 'deny']),
    reason: z.string().optional(),
  }),
] as const;
