import * as z from 'zod';
import { WindowState } from '../cast.ts';
import { Count, Id } from '../common.ts';
import { type Endpoints, groupEvent } from './endpoint.ts';

/** What a preview of the kind `window` has besides. Its picture is RFB, on `/ws/cast?previewId=`. */
export const Cast = WindowState.extend({
  /** The preview's id. */
  id: Id,
  groupId: Id,
  rev: Count,
  controllerId: Id.nullable(),
  /** Who has asked for control. */
  askingIds: z.array(Id),
});
export type Cast = z.infer<typeof Cast>;

export const castEvents = [groupEvent('cast.updated', { cast: Cast })] as const;

const OfWindow = z.object({ previewId: Id });
const OfViewer = OfWindow.extend({ userId: Id.optional().describe('Myself, if left out') });

export const castEndpoints = {
  'GET /api/previews/:previewId/window': {
    summary: 'Who controls a live window, and what keeps it from showing',
    access: 'user',
    input: OfWindow,
    output: Cast,
  },
  'POST /api/previews/:previewId/window/check': {
    summary: 'Have the machine look again for a missing program, permission or window',
    access: 'user',
    input: OfWindow,
    output: WindowState,
  },
  'POST /api/previews/:previewId/control/ask': {
    summary: 'Ask for control of a live window',
    access: 'user',
    input: OfWindow,
    output: Cast,
  },
  'PUT /api/previews/:previewId/control': {
    summary: "Give one member control for an hour, as the Bot's owner or a delegate",
    access: 'user',
    input: OfViewer,
    output: Cast,
  },
  'DELETE /api/previews/:previewId/control': {
    summary: "End my control or my request; the Bot's owner or a delegate may end anyone's",
    access: 'user',
    input: OfViewer,
    output: Cast,
  },
} satisfies Endpoints;
