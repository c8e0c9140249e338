import { type AuditEntry, type AuditQuery, clip, foldName } from '@gonggong/protocol';
import { sql } from 'kysely';
import { type Db, fromJson } from '../../platform/db/database.ts';
import { newId } from '../../platform/ids.ts';
import type { Tx } from '../../platform/store.ts';

const SUMMARY_MAX_CHARS = 4000;

export type NewAuditEntry = Partial<Omit<AuditEntry, 'id' | 'at'>> & { action: `${string}.${string}` };

/**
 * Appends to the audit log, in the transaction of the thing itself. Nothing changes or removes an entry,
 * so it must hold no secret.
 *
 *     await audit(tx, { action: 'link.revoked', actorId: user.id, groupId, summary: preview.title });
 */
export async function audit(tx: Tx, { detail = {}, ...entry }: NewAuditEntry) {
  const summary = clip(entry.summary ?? '', SUMMARY_MAX_CHARS);
  const json = JSON.stringify(detail);
  const searchText = foldName(`${entry.action} ${summary} ${clip(json, SUMMARY_MAX_CHARS)}`);
  await tx.db
    .insertInto('audit')
    .values({ ...entry, id: newId(), at: tx.now, summary, detail: json, searchText })
    .execute();
}

const literally = (text: string) => text.replace(/[!%_]/g, '!$&');

export async function readAudit(db: Db, { q, action, before, since, until, limit, ...ids }: AuditQuery) {
  let query = db.selectFrom('audit').selectAll();
  for (const column of ['actorId', 'groupId', 'botId'] as const) {
    if (ids[column]) query = query.where(column, '=', ids[column]);
  }
  if (before) query = query.where('id', '<', before);
  if (since) query = query.where('at', '>=', since);
  if (until) query = query.where('at', '<', until);
  if (action) query = query.where(sql<boolean>`(action || '.') like ${`${literally(action)}.%`} escape '!'`);
  for (const word of foldName(q).split(' ').filter(Boolean)) {
    query = query.where(sql<boolean>`${sql.ref('searchText')} like ${`%${literally(word)}%`} escape '!'`);
  }
  const rows = await query
    .orderBy('id', 'desc')
    .limit(limit + 1)
    .execute();
  const items = rows
    .slice(0, limit)
    .map(({ searchText: _folded, ...row }): AuditEntry => ({ ...row, detail: fromJson(row.detail) }));
  return { items, hasOlder: rows.length > limit };
}
