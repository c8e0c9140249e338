import { type Migration, primary, required } from '../../platform/db/database.ts';

export const AMOUNTS = ['inputTokens', 'outputTokens', 'cachedTokens', 'microUsd'] as const;

declare module '../../platform/db/database.ts' {
  interface Tables {
    /** One row for each run whose end a machine reported. */
    runUsage: Record<'runId' | 'botId' | 'requesterId' | 'groupId', string> &
      Record<'at' | (typeof AMOUNTS)[number], number>;
  }
}

export const migrations: Migration[] = [
  {
    name: 'usage-1',
    async up({ schema }) {
      await schema
        .createTable('runUsage')
        .addColumn('runId', 'text', primary)
        .addColumn('botId', 'text', required)
        .addColumn('requesterId', 'text', required)
        .addColumn('groupId', 'text', required)
        .addColumn('at', 'bigint', required)
        .addColumn('inputTokens', 'bigint', required)
        .addColumn('outputTokens', 'bigint', required)
        .addColumn('cachedTokens', 'bigint', required)
        .addColumn('microUsd', 'bigint', required)
        .execute();
      await schema.createIndex('run_usage_by_time').on('runUsage').column('at').execute();
    },
  },
];
