import * as z from 'zod';
import { Count, Id } from '../common.ts';
import { type Endpoints, groupEvent, list } from './endpoint.ts';
import { OnRun } from './runs.ts';

/** A task that the run `runId` gives to the Bot `botId`. */
export const HandOff = z.object({
  id: Id,
  groupId: Id,
  rev: Count,
  runId: Id,
  botId: Id,
  /**
   * `pending` until the run ends, then `started`, or `cancelled` if the run did not complete or the task
   * could not be sent. The other two were refused at the budget, which is `limit`.
   */
  status: z.enum(['pending', 'started', 'cancelled', 'over_hops', 'over_runs']),
  limit: Count.nullable(),
  /** The message that holds the task, once it has started. */
  messageId: Id.nullable(),
});
export type HandOff = z.infer<typeof HandOff>;

export const handOffEvents = [groupEvent('hand-off.updated', { handOff: HandOff })] as const;

export const handOffEndpoints = {
  'GET /api/runs/:runId/hand-offs': {
    summary: 'The tasks that a run gave to other Bots',
    access: 'user',
    input: OnRun,
    output: list(HandOff),
  },
} satisfies Endpoints;
