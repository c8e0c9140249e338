import type { Feature, Platform } from '../../platform/feature.ts';
import { messageEvent } from './messages.ts';
import { readPage } from './pages.ts';
import { migrations } from './tables.ts';

export function messages({ store }: Pick<Platform, 'store'>): Feature {
  return {
    migrations,
    async changes(db, { groupId, since, limit }) {
      const changed = db
        .selectFrom('messages')
        .selectAll()
        .where('groupId', '=', groupId)
        .where('rev', '>', since);
      return (await changed.limit(limit).execute()).map((row) => messageEvent(row, since));
    },
    routes: { 'GET /api/groups/:groupId/messages': ({ input }) => readPage(store.read, input) },
  };
}
