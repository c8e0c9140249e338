// One contract for each seam. `npm test` runs it on the embedded parts, `npm run test:cluster` on the engines.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { Problem } from '@gonggong/protocol';
import { newInstallation, suiteEngines } from '@gonggong/testkit';
import { pino } from 'pino';
import { afterAll, describe, expect, test } from 'vitest';
import { openBackends } from './backends.ts';
import { migrate } from './db/migrate.ts';

const dataDir = mkdtempSync(join(tmpdir(), 'seams-'));
const env = suiteEngines() ? await newInstallation(suiteEngines()) : {};
const config = {
  dataDir,
  databaseUrl: env.GONGGONG_DATABASE_URL,
  natsUrl: env.GONGGONG_NATS_URL,
  s3Url: env.GONGGONG_S3_URL,
};
const { database, bus, blobs, close } = await openBackends(config, pino({ enabled: false }));
afterAll(() => close().then(() => rmSync(dataDir, { recursive: true })));

describe(`the database (${database.dialect})`, async () => {
  const counters = {
    name: 'counters',
    up: ({ schema }) =>
      schema.createTable('counters').addColumn('id', 'text').addColumn('bigValue', 'bigint').execute(),
  };
  await migrate(database, [counters]);
  const insert = (db, id, bigValue) => db.insertInto('counters').values({ id, bigValue }).execute();
  const read = async (db, id) =>
    (await db.selectFrom('counters').selectAll().where('id', '=', id).executeTakeFirst())?.bigValue;

  test('transactions that read and then write lose no update', async () => {
    await database.transact((db) => insert(db, 'a', 2 ** 40));
    const add = async (db) =>
      db
        .updateTable('counters')
        .set({ bigValue: (await read(db, 'a')) + 1 })
        .where('id', '=', 'a')
        .execute();
    await Promise.all(Array.from({ length: 50 }, () => database.transact(add)));
    expect(await read(database.read, 'a')).toBe(2 ** 40 + 50);
  });

  test('of many that insert what they found missing, one does', async () => {
    const claim = async (db) => (await read(db, 'b')) === undefined && !!(await insert(db, 'b', 1));
    const won = await Promise.all(Array.from({ length: 20 }, () => database.transact(claim)));
    expect(won.filter(Boolean)).toHaveLength(1);
  });

  test('a failure undoes its own transaction and no other, and readers never see it', async () => {
    const failing = database.transact(async (db) => {
      await insert(db, 'c', 1);
      throw new Error(`a reader saw ${await read(database.read, 'c')}`);
    });
    await Promise.all([
      expect(failing).rejects.toThrow('saw undefined'),
      database.transact((db) => insert(db, 'd', 2)),
    ]);
    expect([await read(database.read, 'c'), await read(database.read, 'd')]).toEqual([undefined, 2]);
  });

  test('a failed migration leaves nothing, and data from a newer version is refused', async () => {
    const broken = {
      name: 'broken',
      async up(db) {
        await db.schema.createTable('half').addColumn('id', 'text').execute();
        throw new Error('halfway');
      },
    };
    await expect(migrate(database, [counters, broken])).rejects.toThrow('halfway');
    await expect(database.read.selectFrom('half').selectAll().execute()).rejects.toThrow(/half/);
    await expect(migrate(database, [])).rejects.toThrow(/newer version/);
  });
});

describe('the bus', () => {
  test('delivers in order, whatever the size, until the subscriber leaves', async () => {
    const [got, witness] = [[], []];
    const leave = bus.subscribe('topic', (message) => got.push(message));
    bus.subscribe('topic', (message) => witness.push(message));
    await bus.settled();
    const messages = [1, { text: '界'.repeat(1_000_000) }, null];
    for (const message of messages) bus.publish('topic', message);
    await expect.poll(() => got.length).toBe(3);
    leave();
    bus.publish('topic', 'late');
    await expect.poll(() => witness.length).toBe(4);
    expect(got).toEqual(messages);
  });

  test('a request gets the answer, the error, a timeout, or word that nobody is there', async () => {
    const answers = {
      big: async () => 'x'.repeat(3_000_000),
      refuse: () => Promise.reject(new Problem('forbidden', 'No')),
      hang: () => new Promise(() => {}),
    };
    bus.respond('ask', (name) => answers[name]());
    expect(await bus.request('ask', 'big', 60_000)).toHaveLength(3_000_000);
    await expect(bus.request('ask', 'refuse', 60_000)).rejects.toMatchObject({
      code: 'forbidden',
      message: 'No',
    });
    await expect(bus.request('ask', 'hang', 20)).rejects.toMatchObject({ code: 'timeout' });
    await expect(bus.request('nobody', null, 60_000)).rejects.toMatchObject({ code: 'unavailable' });
  });
});

describe('blobs', () => {
  test('are stored, read whole or in part, listed and deleted', async () => {
    expect(await blobs.put('files/a.txt', Readable.from(['hello ', 'world']))).toEqual({ size: 11 });
    await blobs.put('files/empty', Readable.from([]));
    expect(await text(await blobs.get('files/a.txt', { start: 6, end: 8 }))).toBe('wor');
    expect(await buffer(await blobs.get('files/empty'))).toHaveLength(0);
    await blobs.delete('files/empty');
    await blobs.delete('files/empty');
    await expect(blobs.get('files/empty')).rejects.toMatchObject({ code: 'not_found' });
    const keys = await Readable.from(blobs.keys()).toArray();
    expect(keys.filter((key) => key.startsWith('files/'))).toEqual(['files/a.txt']);
  });

  test('a source that fails leaves the old content, and no key leads outside', async () => {
    await blobs.put('kept', Readable.from(['old']));
    async function* failing() {
      yield 'new';
      throw new Error('cut off');
    }
    await expect(blobs.put('kept', Readable.from(failing()))).rejects.toThrow('cut off');
    expect(await text(await blobs.get('kept'))).toBe('old');
    await expect(blobs.get('../lock')).rejects.toThrow(/Not a blob key/);
  });
});
