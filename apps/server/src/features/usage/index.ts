import { Readable } from 'node:stream';
import type { Feature, Platform } from '../../platform/feature.ts';
import { getRun } from '../runs/runs.ts';
import { MICRO, usageCsv, usageReport } from './report.ts';
import { migrations } from './tables.ts';

/** No run comes near it, and sums of it still fit the databases' integers. */
const AMOUNT_MAX = 1e12;
const bounded = (amount = 0) => Math.min(Math.round(amount), AMOUNT_MAX);

/** What the whole team's runs have used, as their agents reported it. */
export function usage({ store }: Pick<Platform, 'store'>): Feature {
  return {
    migrations,
    runMessages: {
      async 'run.done'({ db, now }, { id, botId, groupId }, { usage: used }) {
        const { requesterId } = await getRun(db, id);
        await db
          .insertInto('runUsage')
          .values({
            ...{ runId: id, botId, groupId, requesterId, at: now },
            inputTokens: bounded(used?.inputTokens),
            outputTokens: bounded(used?.outputTokens),
            cachedTokens: bounded(used?.cachedTokens),
            microUsd: bounded((used?.costUsd ?? 0) * MICRO),
          })
          .onConflict((conflict) => conflict.column('runId').doNothing())
          .execute();
      },
    },
    routes: {
      'GET /api/usage': ({ input }) => usageReport(store.read, input),
      'GET /api/usage.csv': async ({ input, reply }) =>
        reply
          .type('text/csv; charset=utf-8')
          .header('content-disposition', 'attachment; filename="usage.csv"')
          .send(Readable.from(usageCsv(store.read, input), { objectMode: false })),
    },
  };
}
