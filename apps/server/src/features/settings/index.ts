import { primary, required } from '../../platform/db/database.ts';
import type { Feature } from '../../platform/feature.ts';

export function settings(): Feature {
  return {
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
