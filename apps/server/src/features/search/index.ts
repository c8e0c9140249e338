import type { Feature, Platform } from '../../platform/feature.ts';
import { groupIdsOf, requireMember } from '../groups/members.ts';
import { indexMessage, indexRun, reindexMessage } from './entries.ts';
import { find } from './find.ts';
import { rebuildTerms } from './rebuild.ts';
import { snippetOf } from './snippet.ts';
import { migrations } from './tables.ts';
import { parseQuery } from './terms.ts';

export function search({ store }: Pick<Platform, 'store'>): Feature {
  return {
    migrations,
    listeners: {
      'message.posted': indexMessage,
      'message.updated': reindexMessage,
      'run.ended': indexRun,
      'data.moved': rebuildTerms,
    },
    routes: {
      async 'GET /api/search'({ input: { q, groupId, ...filters }, user }) {
        if (groupId) await requireMember(store.read, groupId, user.id);
        const groupIds = groupId ? [groupId] : await groupIdsOf(store.read, user.id);
        const { items, next } = await find(store, { ...filters, query: parseQuery(q), groupIds });
        const hits = items.map(({ entryId: _entry, message: _message, text, spans, ...hit }) => ({
          ...hit,
          ...snippetOf(text, spans),
        }));
        return { items: hits, next };
      },
    },
  };
}
