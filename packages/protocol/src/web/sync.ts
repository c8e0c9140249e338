import * as z from 'zod';
import { Count } from '../common.ts';
import { type Endpoints, InGroup, QueryCount } from './endpoint.ts';
import { GroupEvent } from './events.ts';
import { MessagePage, PageQuery } from './messages.ts';

export const syncEndpoints = {
  'GET /api/groups/:groupId/timeline': {
    summary:
      'A page of messages with what shows beside them (the group, seats, runs, cards), as of `rev` or later',
    access: 'member',
    input: PageQuery,
    output: MessagePage.extend({ rev: Count, related: z.array(GroupEvent) }),
  },
  'GET /api/groups/:groupId/changes': {
    summary:
      'All that changed after a revision; `reset` says that it is too much, so load the timeline afresh',
    access: 'member',
    input: InGroup.extend({ since: QueryCount }),
    output: z.object({ rev: Count, reset: z.boolean(), events: z.array(GroupEvent) }),
  },
} satisfies Endpoints;
