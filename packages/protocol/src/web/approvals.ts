import { z } from 'zod';
import { Action, PolicyReason } from '../action.ts';
import { Count, Id, Time } from '../common.ts';
import { type Endpoints, groupEvent } from './endpoint.ts';

export const Approval = z.object({
  id: Id,
  runId: Id,
  groupId: Id,
  rev: Count,
  action: Action,
  why: PolicyReason,
  /** `void`: the run ended first. */
  status: z.enum(['pending', 'allowed', 'denied', 'expired', 'void']),
  decidedBy: Id.nullable(),
  reason: z.string().nullable(),
  createdAt: Time,
  expiresAt: Time,
});
export type Approval = z.infer<typeof Approval>;

export const approvalEvents = [groupEvent('approval.updated', { approval: Approval })] as const;

export const approvalEndpoints = {
  'POST /api/approvals/:approvalId/decision': {
    summary: "Allow or deny an action, as the Bot's owner or a delegate",
    access: 'user',
    input: z.object({
      approvalId: Id,
      decision: z.enum(['allow', 'deny']),
      reason: z.string().trim().max(2000).optional(),
    }),
    output: Approval,
  },
} satisfies Endpoints;
