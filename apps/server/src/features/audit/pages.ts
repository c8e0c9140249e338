import { setImmediate as letOthersRun } from 'node:timers/promises';
import { type AuditEntry, type AuditQuery, foldName, Problem } from '@gonggong/protocol';
import { sql } from 'kysely';
import { type Db, fromJson } from '../../platform/db/database.ts';

/** Words have no index, so they are looked for in this many entries at a time. */
const STRETCH_ENTRIES = 5000;

type Place = Pick<AuditEntry, 'at' | 'id'>;
const newestFirst = (a: Place, b: Place) => b.at - a.at || (a.id < b.id ? 1 : -1);
const compared = (operator: '<' | '>=', { at, id }: Place) =>
  sql<boolean>`(at, id) ${sql.raw(operator)} (${at}, ${id})`;
const holds = (word: string) =>
  sql<boolean>`${sql.ref('searchText')} like ${`%${word.replace(/[!%_]/g, '!$&')}%`} escape '!'`;

/** The actions in the log that are `prefix` or start with it and a point. It takes one step in the index for each. */
async function actionsUnder(db: Db, prefix: string) {
  const { rows } = await sql<{ name: string }>`with recursive actions (name) as (
      select min(action) from audit
      union all select (select min(action) from audit where action > name) from actions where name is not null
    ) select name from actions where name is not null`.execute(db);
  return rows.flatMap(({ name }) => (`${name}.`.startsWith(`${prefix}.`) ? name : []));
}

/** Up to `limit` entries that are older than `start`. Here `action` is one action. */
async function readEntries(db: Db, { q, since, limit, ...filters }: AuditQuery, start?: Place) {
  let filtered = db.selectFrom('audit').orderBy('at', 'desc').orderBy('id', 'desc');
  for (const column of ['action', 'actorId', 'groupId', 'botId'] as const) {
    if (filters[column]) filtered = filtered.where(column, '=', filters[column]);
  }
  if (since) filtered = filtered.where('at', '>=', since);
  const words = foldName(q).split(' ').filter(Boolean);
  const found = [];
  for (let from = start; ; await letOthersRun()) {
    const older = from ? filtered.where(compared('<', from)) : filtered;
    const last: Place | undefined =
      words.length > 0
        ? await older.select(['at', 'id']).limit(1).offset(STRETCH_ENTRIES).executeTakeFirst()
        : undefined;
    let stretch = last ? older.where(compared('>=', last)) : older;
    for (const word of words) stretch = stretch.where(holds(word));
    found.push(...(await stretch.selectAll().limit(limit).execute()));
    if (!last || found.length >= limit) return found;
    from = last;
  }
}

export async function readAudit(db: Db, query: AuditQuery) {
  const { action: prefix, before, until, limit } = query;
  const anchor = before
    ? await db.selectFrom('audit').select(['at', 'id']).where('id', '=', before).executeTakeFirst()
    : undefined;
  if (before && !anchor) throw new Problem('not_found', `The audit log has no entry ${before}`);
  const start = until && until <= (anchor?.at ?? until) ? { at: until, id: '' } : anchor;
  const rows = [];
  for (const action of prefix ? await actionsUnder(db, prefix) : [undefined])
    rows.push(...(await readEntries(db, { ...query, action, limit: limit + 1 }, start)));
  const items = rows
    .sort(newestFirst)
    .slice(0, limit)
    .map(({ searchText: _folded, ...row }): AuditEntry => ({ ...row, detail: fromJson(row.detail) }));
  return { items, hasOlder: rows.length > limit };
}
