import * as z from 'zod';
import { Id } from '../common.ts';
import { Pointed } from '../pointing.ts';
import { type Endpoints, groupEvent, InGroup, Posted } from './endpoint.ts';
import { NewMessage } from './messages.ts';

/** A note on an element of a preview. `id` is that of the message that holds the note. */
export const PreviewPin = Pointed.pick({ route: true, selector: true, x: true, y: true }).extend({
  id: Id,
  groupId: Id,
  previewId: Id,
  threadId: Id.nullable(),
  /** From 1 in each preview. */
  number: z.number().int(),
  authorId: Id,
  /** The start of the message. */
  note: z.string(),
  resolvedBy: Id.nullable(),
  deleted: z.boolean(),
});
export type PreviewPin = z.infer<typeof PreviewPin>;

export const previewPinEvents = [groupEvent('preview-pin.updated', { previewPin: PreviewPin })] as const;

export const previewPinEndpoints = {
  'POST /api/previews/:previewId/pins': {
    summary:
      "Post a note on an element in the preview's thread, and start a run for each Bot that it mentions",
    access: 'user',
    input: NewMessage.pick({ clientId: true, text: true }).extend({ previewId: Id, pointed: Pointed }),
    output: Posted,
  },
  'PATCH /api/groups/:groupId/preview-pins/:pinId': {
    summary: 'Resolve a pin, or open it again',
    access: 'member',
    input: InGroup.extend({ pinId: Id, resolved: z.boolean() }),
    output: PreviewPin,
  },
} satisfies Endpoints;
