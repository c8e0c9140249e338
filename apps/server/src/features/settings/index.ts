import { primary, required } from '../../platform/db/database.ts';
import type { Feature, Platform } from '../../platform/feature.ts';
import { topics } from '../../platform/topics.ts';
import { audit } from '../audit/audit.ts';
import { saveSettings, settingsFor, TEAM } from './settings.ts';

export function settings({ store }: Pick<Platform, 'store'>): Feature {
  return {
    routes: {
      'GET /api/settings': () => settingsFor(store.read),
      'PATCH /api/settings': ({ input, user }) =>
        store.write(async (tx) => {
          const changed = { ...(await settingsFor(tx.db)), ...input };
          await saveSettings(tx, TEAM, changed);
          await audit(tx, { action: 'settings.changed', actorId: user.id, detail: input });
          tx.publish(topics.team, { t: 'stale', path: '/api/settings' });
          return changed;
        }),
    },
    migrations: [
      {
        name: 'settings-1',
        up: ({ schema }) =>
          schema
            .createTable('settings')
            .addColumn('scope', 'text', primary)
            .addColumn('json', 'text', required)
            .execute(),
      },
    ],
  };
}
