import fc from 'fast-check';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { over } from '../db/sqlite.ts';
import { openSqliteFile } from '../db/sqlite-file.ts';
import { ftsIndex } from './sqlite.ts';

const index = ftsIndex('some');
const EVERYWHERE = { above: 0, below: Number.MAX_SAFE_INTEGER, order: 'desc', limit: 10_000 };

async function open(entries = []) {
  const db = over(openSqliteFile(':memory:'));
  await index.create(db, async () => {
    for (const batch of entries) await index.load(db, batch);
  });
  await index.createQueue(db);
  return db;
}

test('a look-up finds the same, however far upkeep has come', async () => {
  const terms = fc.uniqueArray(fc.constantFrom('a', 'ab', 'b', '#g1', 'a.b', '库'), { minLength: 1 });
  const id = fc.integer({ min: 1, max: 12 });
  const change = fc.record({ id, terms: fc.option(terms), steps: fc.nat(2) });
  const lookup = fc.record({
    all: terms.map((list) => list.slice(0, 2)),
    any: terms,
    above: fc.nat(4),
    below: fc.integer({ min: 8, max: 13 }),
    order: fc.constantFrom('asc', 'desc'),
    limit: id,
  });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(change, lookup), { minLength: 20 }), async (turns) => {
      const db = await open();
      const stored = new Map();
      for (const [{ id, terms, steps }, asked] of turns) {
        if (stored.delete(id)) await index.remove(db, id);
        if (terms) await index.add(db, { id, terms });
        if (terms) stored.set(id, terms);
        for (let n = 0; n < steps; n++) await index.upkeep.step(db);
        const has = (id) => (term) => stored.get(id).includes(term);
        const expected = [...stored.keys()]
          .filter((id) => id > asked.above && id < asked.below)
          .filter((id) => asked.all.every(has(id)) && asked.any.some(has(id)))
          .sort((a, b) => (asked.order === 'asc' ? a - b : b - a));
        expect(await index.lookUp(db, asked)).toEqual(expected.slice(0, asked.limit));
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('a large merge is spread over small steps, while entries keep coming', async () => {
  const entry = (id) => ({ id, terms: ['all', ...Array.from({ length: 80 }, (_, n) => `w${id}.${n}`)] });
  const batchOf = (first) => Array.from({ length: 1000 }, (_, n) => entry(first + n));
  const db = await open([1, 1001, 2001, 3001].map(batchOf));
  const rowsOf = async (query) => (await sql.raw(query).execute(db)).rows;
  const pages = async () => (await rowsOf('select id from some_terms_data')).map(({ id }) => id);
  expect((await pages()).length).toBeGreaterThan(300);

  for (let id = 4001; id <= 4100; id++) {
    const before = new Set(await pages());
    await index.add(db, entry(id));
    await index.upkeep.step(db);
    expect((await pages()).filter((page) => !before.has(page)).length).toBeLessThan(40);
  }
  while (await index.upkeep.step(db));
  expect(await index.upkeep.isDue(db)).toBe(false);
  expect((await rowsOf('select distinct segid from some_terms_idx')).length).toBeLessThan(10);
  expect(await index.lookUp(db, { all: ['all'], any: ['all'], ...EVERYWHERE })).toHaveLength(4100);
});
