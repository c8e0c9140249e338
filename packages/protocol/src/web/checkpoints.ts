import * as z from 'zod';
import { Count, Id, Time } from '../common.ts';
import { Checkpoint } from '../teamwork.ts';
import { Bytes, type Endpoints, InGroup, list, Nothing, Posted } from './endpoint.ts';
import { NewMessage } from './messages.ts';
import { OnRun } from './runs.ts';

const OnCheckpoint = z.object({ checkpointId: Id });

const CheckpointStatus = list(
  z.object({
    botId: Id,
    latest: z.object({ at: Time, size: Count }).nullable(),
    /** Why the last attempt failed, if it did. */
    failure: z.string().nullable(),
  }),
);

export const checkpointEndpoints = {
  'GET /api/groups/:groupId/checkpoints': {
    summary: "Each Bot's latest checkpoint",
    access: 'member',
    input: InGroup,
    output: CheckpointStatus,
  },
  'POST /api/runs/:runId/continue': {
    summary: "Have another Bot take over a run's branch, files and conversation; `text` follows its mention",
    access: 'user',
    input: OnRun.extend({
      botId: Id,
      clientId: NewMessage.shape.clientId,
      text: z.string().trim().min(1).max(10_000),
      withoutFiles: z.boolean().optional(),
    }),
    output: Posted,
  },
  'PUT /api/daemon/checkpoints/:checkpointId': {
    summary: 'Upload the pack that `workspace.checkpoint` asked for',
    access: 'machine',
    upload: true,
    input: OnCheckpoint,
    output: Nothing,
  },
  'GET /api/daemon/runs/:runId/checkpoint': {
    summary: 'The pack that a run continues from',
    access: 'machine',
    input: OnRun,
    output: Bytes,
  },
  'POST /api/daemon/checkouts': {
    summary: "The checkpoint of a run in a group of this machine's owner, taken now if need be",
    access: 'machine',
    input: OnRun,
    output: Checkpoint,
  },
  'GET /api/daemon/checkouts/:checkpointId': {
    summary: 'The pack of such a checkpoint',
    access: 'machine',
    input: OnCheckpoint,
    output: Bytes,
  },
} satisfies Endpoints;
