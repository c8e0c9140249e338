import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { ParsedInput, UsageReport, UsageTotals } from '@gonggong/protocol';
import type { Db } from '../../platform/db/database.ts';
import { startOfDay } from '../lending/calendar.ts';
import { AMOUNTS } from './tables.ts';

export const MICRO = 1e6;

type Period = ParsedInput<'GET /api/usage'>;
type Key = 'botId' | 'requesterId' | 'groupId';
type Sums = Record<'runs' | (typeof AMOUNTS)[number], number | null>;
type Day = { date: string; from: number; to: number };

/** One query sums at most this many days, so that a long period never holds the server up. */
const DAYS_PER_QUERY = 31;

/** Oldest first. */
function daysOf({ days, timeZone }: Period): Day[] {
  const dates = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short' });
  const found: Day[] = [];
  while (found.length < days) {
    const to = found[0]?.from ?? Date.now() + 1;
    const from = startOfDay(to - 1, timeZone);
    found.unshift({ date: dates.format(from), from, to });
  }
  return found;
}

const sumsBy = <K extends Key>(db: Db, { from, to }: Omit<Day, 'date'>, keys: K[]) =>
  db
    .selectFrom('runUsage')
    .select(({ fn }) => [
      fn.countAll().as('runs'),
      ...AMOUNTS.map((amount) => fn.sum(amount).as(amount)),
      ...keys,
    ])
    .where('at', '>=', from)
    .where('at', '<', to)
    .$if(keys.length > 0, (query) => query.groupBy(keys))
    .$castTo<Sums & Record<K, string>>();

function totalOf(rows: Sums[]): UsageTotals {
  const sum = (amount: keyof Sums) => rows.reduce((total, row) => total + Number(row[amount]), 0);
  return {
    runs: sum('runs'),
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    cachedTokens: sum('cachedTokens'),
    costUsd: sum('microUsd') / MICRO,
  };
}

/** What each id is shown as. Direct chats count as one group, with no id and no name. */
async function readNames(db: Db) {
  const users = await db.selectFrom('users').select(['id', 'displayName as name']).execute();
  const groups = await db.selectFrom('groups').select(['id', 'name']).where('kind', '!=', 'direct').execute();
  const bots = await db.selectFrom('bots').select(['id', 'name', 'ownerId']).execute();
  const names = new Map([...users, ...groups, ...bots].map(({ id, name }) => [id, name]));
  const owners = new Map(bots.map(({ id, ownerId }) => [id, names.get(ownerId)]));
  return { names, owners };
}

export async function usageReport(db: Db, period: Period): Promise<UsageReport> {
  const days = daysOf(period);
  const { names, owners } = await readNames(db);

  async function linesBy<K extends Key>(key: K) {
    const sums = new Map<string, Sums[]>();
    for (let n = 0; n < days.length; n += DAYS_PER_QUERY) {
      const some = days.slice(n, n + DAYS_PER_QUERY);
      const span = { from: some[0]?.from ?? 0, to: some.at(-1)?.to ?? 0 };
      for (const row of await sumsBy(db, span, [key]).execute()) {
        const id = key === 'groupId' && !names.has(row[key]) ? '' : row[key];
        if (!sums.get(id)?.push(row)) sums.set(id, [row]);
      }
      await letOthersRun();
    }
    return [...sums].map(([id, rows]) => ({ id, name: names.get(id) ?? '', ...totalOf(rows) }));
  }

  const daily: [string, Sums[]][] = [];
  for (const day of days) {
    daily.push([day.date, await sumsBy(db, day, []).execute()]);
    await letOthersRun();
  }
  return {
    total: totalOf(daily.flatMap(([, rows]) => rows)),
    days: daily.map(([date, rows]) => ({ id: date, name: date, ...totalOf(rows) })),
    bots: (await linesBy('botId')).map((line) => ({
      ...line,
      name: `${line.name} (${owners.get(line.id)})`,
    })),
    requesters: await linesBy('requesterId'),
    groups: await linesBy('groupId'),
  };
}

/** The byte order mark makes Excel read UTF-8. A name that would be a formula gets an apostrophe first. */
export async function* usageCsv(db: Db, period: Period) {
  const { stringify } = await import('csv-stringify/sync');
  const options = { escape_formulas: true, quoted_string: true, record_delimiter: 'windows' } as const;
  const amounts = ['runs', 'input_tokens', 'output_tokens', 'cached_tokens', 'cost_usd'];
  yield stringify([['date', 'bot', 'owner', 'requester', 'group', ...amounts]], { ...options, bom: true });
  const { names, owners } = await readNames(db);
  for (const day of daysOf(period)) {
    const lines = sumsBy(db, day, ['botId', 'requesterId', 'groupId']);
    const rows = (await lines.orderBy('botId').orderBy('requesterId').orderBy('groupId').execute()).map(
      (line) => [
        ...[day.date, names.get(line.botId), owners.get(line.botId), names.get(line.requesterId)],
        ...[names.get(line.groupId) ?? '', ...Object.values(totalOf([line]))],
      ],
    );
    await letOthersRun();
    if (rows.length > 0) yield stringify(rows, options);
  }
}
