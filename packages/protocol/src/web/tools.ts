import * as z from 'zod';
import { Id } from '../common.ts';
import { SERVER_TOOLS, type ServerToolName } from '../tools.ts';
import type { Endpoints } from './endpoint.ts';

export const toolEndpoints = {
  'POST /api/daemon/runs/:runId/tools/:name': {
    summary: 'Call a built-in tool for a run that is in progress on this machine',
    access: 'machine',
    input: z.object({
      runId: Id,
      name: z.enum(Object.keys(SERVER_TOOLS) as ServerToolName[]),
      arguments: z.record(z.string(), z.unknown()).default({}),
    }),
    output: z.object({ text: z.string() }),
  },
} satisfies Endpoints;
