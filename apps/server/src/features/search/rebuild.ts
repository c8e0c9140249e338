import { sql } from 'kysely';
import type { Tx } from '../../platform/store.ts';
import { toMessage } from '../messages/messages.ts';
import { getRun } from '../runs/runs.ts';
import { TERM_INDEXES } from './dialects.ts';
import { messageTerms, runTerms } from './entries.ts';

/** Fills an empty term index from the entries, after they have moved to PostgreSQL. */
export async function rebuildTerms({ db, dialect }: Tx) {
  for (let after = 0; ; ) {
    const entries = await db
      .selectFrom('searchEntries')
      .selectAll()
      .where('id', '>', after)
      .orderBy('id')
      .limit(500)
      .execute();
    if (entries.length === 0) break;
    const rows = await db
      .selectFrom('messages')
      .selectAll()
      .where(
        'id',
        'in',
        entries.map(({ subject }) => subject),
      )
      .execute();
    const messages = new Map(rows.map((row) => [row.id, toMessage(row)]));
    for (const { id, kind, subject, text } of entries) {
      const message = messages.get(subject);
      if (kind === 'run')
        await TERM_INDEXES[dialect].add(db, id, runTerms(await getRun(db, subject), text ?? ''));
      else if (message && !message.deleted) await TERM_INDEXES[dialect].add(db, id, messageTerms(message));
      after = id;
    }
  }
  await sql`select setval('search_entries_id_seq', max(id)) from search_entries`.execute(db);
}
