import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { ParsedInput, UsageReport, UsageTotals } from '@gonggong/protocol';
import type { Db } from '../../platform/db/database.ts';
import { startOfDay } from '../lending/calendar.ts';
import { AMOUNTS } from './tables.ts';

export const MICRO = 1e6;

type Period = ParsedInput<'GET /api/usage'>;
type Named = { id: string; name: string };
type Line = UsageTotals & { bot: Named; owner: string; requester: Named; group: Named };

const nothing = (): UsageTotals => ({
  runs: 0,
  inputTokens: 0,
  outputTokens: 0,
  cachedTokens: 0,
  costUsd: 0,
});

function add(sum: UsageTotals, line: UsageTotals) {
  for (const key of ['runs', 'inputTokens', 'outputTokens', 'cachedTokens'] as const) sum[key] += line[key];
  sum.costUsd = Math.round((sum.costUsd + line.costUsd) * MICRO) / MICRO;
}

async function linesBetween(db: Db, from: number, to: number): Promise<Line[]> {
  const sums = db
    .selectFrom('runUsage')
    .select(({ fn }) => [fn.countAll().as('runs'), ...AMOUNTS.map((amount) => fn.sum(amount).as(amount))])
    .select(['botId', 'requesterId', 'groupId'])
    .where('at', '>=', from)
    .where('at', '<', to)
    .groupBy(['botId', 'requesterId', 'groupId']);
  const rows = await db
    .selectFrom(sums.as('sums'))
    .innerJoin('bots', 'bots.id', 'sums.botId')
    .innerJoin('users as owners', 'owners.id', 'bots.ownerId')
    .innerJoin('users', 'users.id', 'sums.requesterId')
    .innerJoin('groups', 'groups.id', 'sums.groupId')
    .selectAll('sums')
    .select(['bots.name as bot', 'owners.displayName as owner', 'users.displayName as requester'])
    .select(['groups.name as groupName', 'groups.kind'])
    .orderBy('sums.botId')
    .orderBy('sums.requesterId')
    .orderBy('sums.groupId')
    .execute();
  return rows.map((row) => ({
    bot: { id: row.botId, name: row.bot },
    owner: row.owner,
    requester: { id: row.requesterId, name: row.requester },
    group: row.kind === 'direct' ? { id: '', name: '' } : { id: row.groupId, name: row.groupName },
    runs: Number(row.runs),
    inputTokens: Number(row.inputTokens),
    outputTokens: Number(row.outputTokens),
    cachedTokens: Number(row.cachedTokens),
    costUsd: Number(row.microUsd) / MICRO,
  }));
}

/** Oldest first. Each day is one query, so a long period never holds the server up. */
export async function* usageByDay(db: Db, { days, timeZone }: Period) {
  const dates = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short' });
  const edges = [Date.now() + 1];
  while (edges.length <= days) edges.unshift(startOfDay((edges[0] ?? 0) - 1, timeZone));
  for (const [n, from] of edges.slice(0, -1).entries()) {
    yield { date: dates.format(from), lines: await linesBetween(db, from, edges[n + 1] ?? from) };
    await letOthersRun();
  }
}

export async function usageReport(db: Db, period: Period): Promise<UsageReport> {
  const total = nothing();
  const days: UsageReport['days'] = [];
  const tally = () => new Map<string, UsageTotals & Named>();
  const [bots, requesters, groups] = [tally(), tally(), tally()];
  function count(sums: typeof bots, named: Named, line: Line) {
    const sum = sums.get(named.id) ?? { ...named, ...nothing() };
    sums.set(named.id, sum);
    add(sum, line);
  }
  for await (const { date, lines } of usageByDay(db, period)) {
    const day = { id: date, name: date, ...nothing() };
    for (const line of lines) {
      add(day, line);
      count(bots, { id: line.bot.id, name: `${line.bot.name} (${line.owner})` }, line);
      count(requesters, line.requester, line);
      count(groups, line.group, line);
    }
    days.push(day);
    add(total, day);
  }
  return {
    total,
    days,
    bots: [...bots.values()],
    requesters: [...requesters.values()],
    groups: [...groups.values()],
  };
}

/** The byte order mark makes Excel read UTF-8. A name that would be a formula gets an apostrophe first. */
export async function* usageCsv(db: Db, period: Period) {
  const { stringify } = await import('csv-stringify/sync');
  const options = { escape_formulas: true, quoted_string: true, record_delimiter: 'windows' } as const;
  const amounts = ['runs', 'input_tokens', 'output_tokens', 'cached_tokens', 'cost_usd'];
  yield stringify([['date', 'bot', 'owner', 'requester', 'group', ...amounts]], { ...options, bom: true });
  for await (const { date, lines } of usageByDay(db, period)) {
    const rows = lines.map(({ bot, owner, requester, group, ...used }) => [
      ...[date, bot.name, owner, requester.name, group.name],
      ...[used.runs, used.inputTokens, used.outputTokens, used.cachedTokens, used.costUsd],
    ]);
    if (rows.length > 0) yield stringify(rows, options);
  }
}
