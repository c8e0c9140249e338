import { z } from 'zod';
import { Count, Id, Time } from '../common.ts';
import { MESSAGE_MAX_CHARS, PAGE_MAX_ITEMS } from '../limits.ts';
import { type Endpoints, groupEvent, InGroup, list, QueryCount } from './endpoint.ts';

export const Author = z.object({ kind: z.enum(['user', 'bot']), id: Id });
export type Author = z.infer<typeof Author>;

/** What other features attach to a message. */
export const MessageExtras = z.object({
  /** The run whose reply this is. */
  runId: Id.optional(),
});
export type MessageExtras = z.infer<typeof MessageExtras>;

export const Message = MessageExtras.extend({
  id: Id,
  groupId: Id,
  /** The group's revision when it was posted: its place in the timeline. */
  seq: Count,
  rev: Count,
  author: Author,
  clientId: z.string().nullable(),
  text: z.string(),
  /** The first message of the thread that it belongs to. */
  threadId: Id.nullable(),
  quoteId: Id.nullable(),
  createdAt: Time,
  editedAt: Time.nullable(),
  deleted: z.boolean(),
});
export type Message = z.infer<typeof Message>;

export const MessageText = z
  .string()
  .overwrite((text) => text.replaceAll('\r\n', '\n'))
  .max(MESSAGE_MAX_CHARS, `A message holds at most ${MESSAGE_MAX_CHARS} characters`);

export const NewMessage = InGroup.extend({
  /** Sending again with the same id changes nothing and gives the same answer. */
  clientId: z.string().min(1).max(200),
  text: MessageText,
  threadId: Id.optional(),
  quoteId: Id.optional(),
  model: z.string().max(200).optional(),
  effort: z.string().max(50).optional(),
});
export type NewMessage = z.infer<typeof NewMessage>;

/** The latest messages, or those before, after or around one. */
export const PageQuery = InGroup.extend({
  before: Id.or(z.literal('')).optional(),
  after: Id.optional(),
  around: Id.optional(),
  threadId: Id.optional(),
  limit: QueryCount.min(1)
    .overwrite((limit) => Math.min(limit, PAGE_MAX_ITEMS))
    .default(50),
});
export type PageQuery = z.infer<typeof PageQuery>;

export const MessagePage = list(Message).extend({ hasOlder: z.boolean(), hasNewer: z.boolean() });
export type MessagePage = z.infer<typeof MessagePage>;

export const messageEvents = [
  groupEvent('message.new', { message: Message }),
  groupEvent('message.updated', { message: Message }),
] as const;

export const messageEndpoints = {
  'GET /api/groups/:groupId/messages': {
    summary: 'A page of messages, oldest first',
    access: 'member',
    input: PageQuery,
    output: MessagePage,
  },
  'POST /api/groups/:groupId/messages': {
    summary: 'Send a message, and start a run for each Bot that it mentions',
    access: 'member',
    input: NewMessage,
    output: z.object({ id: Id, runIds: z.array(Id) }),
  },
} satisfies Endpoints;
