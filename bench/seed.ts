// A server with a large history, for any benchmark: `const { team, big } = await startSeeded()`.
// The messages are synthetic: words drawn by Zipf's law from an English and a Chinese vocabulary, with paths,
// identifiers and now and then a long paste. They are written straight into SQLite, with their search terms,
// and the file is kept in the system's temporary folder until the schema or the way of seeding changes.
import { createHash } from 'node:crypto';
import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, PASSWORD, Team } from '@gonggong/testkit';
import { messageTerms } from '../apps/server/src/features/search/entries.ts';
import { termsOf } from '../apps/server/src/features/search/terms.ts';
import { DATABASE_FILE } from '../apps/server/src/platform/db/sqlite.ts';
import { openSqliteFile, type SqliteFile } from '../apps/server/src/platform/db/sqlite-file.ts';
import { chatter } from './chatter.ts';

/** GONGGONG_BENCH_MESSAGES makes a trial quicker. */
export const MESSAGES = Number(process.env.GONGGONG_BENCH_MESSAGES ?? 1_000_000);
const SMALL_GROUPS = 50;
/** After this many messages in the big group, one goes to a small group. */
const SMALL_EVERY = 20;
const ROWS_PER_INSERT = 200;
const SPAN_MS = 2 * 365 * 24 * 3_600_000;

export interface Seeded {
  /** The group with all the messages asked for. `marks` are the ids of 100 of them, evenly spread, oldest first. */
  big: { groupId: string; marks: string[] };
  /** Each holds a thousandth as many. The admin is in every group. */
  smallGroupIds: string[];
  /** Those who wrote. `Rare` wrote one message in 10,000. */
  authors: { id: string; name: string }[];
  /** The username of someone who is in three small groups only. */
  outsider: string;
  from: number;
  until: number;
}

async function populate(team: Team): Promise<Seeded> {
  const { admin } = team;
  const authors = [];
  for (const name of ['Rare', 'Ana', 'Ben', 'Chen', 'Dana', 'Outsider']) {
    const { id } = await admin.api('POST /api/users', {
      username: name,
      displayName: name,
      password: PASSWORD,
    });
    authors.push({ id, name });
  }
  const everyone = authors.map(({ id }) => id);
  authors.pop();
  const groupIds = [];
  for (let n = 0; n <= SMALL_GROUPS; n++) {
    const memberIds = n >= 1 && n <= 3 ? everyone : everyone.slice(0, -1);
    groupIds.push((await admin.api('POST /api/groups', { name: n ? `Small ${n}` : 'Big', memberIds })).id);
  }
  const [groupId = '', ...smallGroupIds] = groupIds;
  const until = Date.now() - 60_000;
  return {
    big: { groupId, marks: [] },
    smallGroupIds,
    authors,
    outsider: 'outsider',
    from: until - SPAN_MS,
    until,
  };
}

function bulkInsert(file: SqliteFile, into: string, row: string) {
  const prepare = (rows: number) =>
    file.prepare(`insert into ${into} values ${Array(rows).fill(row).join()}`);
  const whole = prepare(ROWS_PER_INSERT);
  let rows: (string | number)[][] = [];
  function flush() {
    if (rows.length > 0) (rows.length === ROWS_PER_INSERT ? whole : prepare(rows.length)).run(rows.flat());
    rows = [];
  }
  return { flush, add: (...values: (string | number)[]) => rows.push(values) === ROWS_PER_INSERT && flush() };
}

function writeMessages(path: string, seeded: Seeded, count: number) {
  const { big, smallGroupIds, authors, from } = seeded;
  const file = openSqliteFile(path);
  file.exec('PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000; BEGIN');
  const rows = file.prepare('select id, head from groups').all([]) as { id: string; head: number }[];
  const heads = new Map(rows.map(({ id, head }) => [id, head]));
  const columns =
    'id, group_id, seq, rev, author_id, client_id, created_at, text, author_kind, thread, extras';
  const messages = bulkInsert(file, `messages (${columns})`, "(?, ?, ?, ?, ?, ?, ?, ?, 'user', '', '{}')");
  const entries = bulkInsert(file, 'search_entries (id, subject, created_at, kind)', "(?, ?, ?, 'message')");
  const terms = bulkInsert(file, 'search_terms (rowid, terms)', '(cast(? as integer), ?)');
  const nextText = chatter();
  let serial = 0;

  function add(groupId: string, n: number) {
    const createdAt = from + Math.floor((n * SPAN_MS) / count);
    const id = (createdAt * 1000).toString(36).padStart(11, '0') + (++serial).toString(16).padStart(10, '0');
    const seq = (heads.get(groupId) ?? 0) + 1;
    heads.set(groupId, seq);
    const authorId = authors[serial % 10_000 === 1 ? 0 : 1 + (serial % (authors.length - 1))]?.id ?? '';
    const text = nextText();
    messages.add(id, groupId, seq, seq, authorId, id, createdAt, text);
    entries.add(serial, id, createdAt);
    terms.add(
      serial,
      messageTerms({ groupId, author: { kind: 'user', id: authorId }, threadId: null, text }).join(' '),
    );
    return id;
  }
  for (let n = 0; n < count; n++) {
    const id = add(big.groupId, n);
    if (n % Math.ceil(count / 100) === 0) big.marks.push(id);
    if (n % SMALL_EVERY === 0) add(smallGroupIds[(n / SMALL_EVERY) % SMALL_GROUPS] ?? '', n);
  }
  for (const table of [messages, entries, terms]) table.flush();
  for (const [id, head] of heads) {
    file.prepare('update groups set head = ? where id = ?').run([head, id]);
    file.prepare('update read_states set read_seq = ? where group_id = ?').run([head, id]);
  }
  file.exec('COMMIT');
  file.close();
}

function cacheFolder(path: string, count: number) {
  const file = openSqliteFile(path);
  const schema = file
    .prepare("select sql from sqlite_master where tbl_name not like 'search_terms_%' order by name")
    .all([]);
  file.close();
  const sources = ['seed.ts', 'chatter.ts'].map((name) =>
    readFileSync(join(import.meta.dirname, name), 'utf8'),
  );
  const recipe = JSON.stringify([schema, sources, termsOf(Array.from({ length: 200 }, chatter()).join(' '))]);
  return join(
    tmpdir(),
    `gonggong-seed-${count}`,
    createHash('sha256').update(recipe).digest('hex').slice(0, 16),
  );
}

/** A running server on its own copy of the seeded data. */
export async function startSeeded(count = MESSAGES) {
  const team = await Team.start();
  try {
    const path = join(team.dataDir, DATABASE_FILE);
    const cache = cacheFolder(path, count);
    const fresh = existsSync(cache) ? undefined : await populate(team);
    await team.server.kill();
    if (fresh) {
      console.error(`Seeding ${count} messages into ${cache}`);
      const parent = join(cache, '..');
      mkdirSync(parent, { recursive: true });
      for (const old of readdirSync(parent)) rmSync(join(parent, old), { recursive: true, force: true });
      const aside = mkdtempSync(join(parent, 'seeding-'));
      const source = openSqliteFile(path);
      source.prepare('vacuum into ?').run([join(aside, DATABASE_FILE)]);
      source.close();
      writeMessages(join(aside, DATABASE_FILE), fresh, count);
      writeFileSync(join(aside, 'seeded.json'), JSON.stringify(fresh));
      renameSync(aside, cache);
    }
    for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
    copyFileSync(join(cache, DATABASE_FILE), path, constants.COPYFILE_FICLONE);
    await team.startServer();
    team.admin = await new Client(team.url).login('admin', PASSWORD);
    const seeded: Seeded = JSON.parse(readFileSync(join(cache, 'seeded.json'), 'utf8'));
    return { team, ...seeded };
  } catch (error) {
    await team.stop();
    throw error;
  }
}
