import { isDeepStrictEqual } from 'node:util';
import { type Client, until } from '@gonggong/testkit';
import { EMPTY_GROUP, messagesOf, ReadSync, reduceGroup } from '@gonggong/web';
import { expect, vi } from 'vitest';

const PATIENCE = { timeout: 30_000, interval: 20 };

/** What a browser that opens the group and each of its threads holds, all as of one revision. */
const openGroup = (client: Client, groupId: string) =>
  until(async () => {
    const read = (threadId?: string) =>
      client.api('GET /api/groups/:groupId/timeline', { groupId, threadId, limit: 200 });
    const page = await read();
    let state = reduceGroup(EMPTY_GROUP, { t: 'page', page, thread: '', side: 'replace' });
    for (const { id } of page.items.filter(({ replies }) => replies))
      state = reduceGroup(state, { t: 'page', page: await read(id), thread: id, side: 'replace' });
    return (await read()).rev === page.rev && state;
  }, 'the group to be still');

/** Answers that a browser keeps until it is told that they are stale. */
async function readLists(client: Client, groupId: string) {
  const paths = [
    'auth/session',
    'users',
    'bots',
    'machines',
    'groups',
    'notifications',
    'rules',
    'lending',
    'settings',
    `groups/${groupId}/automations`,
    `groups/${groupId}/pins`,
  ];
  // Each heartbeat moves an online machine's `seenAt`, which is shown only once it is offline.
  const settled = (_key, value) => (value?.online ? { ...value, seenAt: undefined } : value);
  const read = async (path: string) => [
    path,
    JSON.parse(await (await client.fetch({ path })).text(), settled),
  ];
  return Object.fromEntries(await Promise.all(paths.map((path) => read(`/api/${path}`))));
}

function expectSameGroup(held, fresh, how: string) {
  expect(held.rev, `the revision, ${how}`).toBe(fresh.rev);
  for (const thread of Object.keys(fresh.spans))
    expect(messagesOf({ ...held, spans: fresh.spans }, thread), how).toEqual(messagesOf(fresh, thread));
  for (const [kind, entities] of Object.entries(fresh.entities))
    for (const [key, entity] of entities)
      expect(held.entities[kind]?.get(key), `a ${kind}, ${how}`).toEqual(entity);
}

/**
 * Checks that old state plus events equals fresh state, with the web app's own reducers. `check` runs a
 * mutation and compares what `member` then fetches with what they held before, brought up to date by live
 * events, by the same events reversed and doubled, and by the catch-up route. `outsider` must hear nothing.
 */
export async function watchState(groupId: string, member: Client, outsider: Client) {
  const [live, outside] = await Promise.all([member.listen(), outsider.listen()]);
  const checkedEvents = new Set<string>();

  async function check<T>(mutate: () => Promise<T>): Promise<T> {
    const start = live.events.length;
    const reading = new ReadSync(member.api);
    const [old, oldLists] = await Promise.all([
      openGroup(member, groupId),
      readLists(member, groupId),
      reading.load(),
    ]);
    const result = await mutate();
    let applied = start;

    await vi.waitFor(async () => {
      const fresh = await openGroup(member, groupId);
      const changes = await member.api('GET /api/groups/:groupId/changes', { groupId, since: old.rev });
      const lists = await readLists(member, groupId);
      const { items: readStates } = await member.api('GET /api/read-states');
      const heard = live.events.slice(start);

      const events = heard.filter((event) => event.groupId === groupId && event.rev <= fresh.rev);
      const byEvents = reduceGroup(old, { t: 'events', events });
      const byChaos = [...events, ...events]
        .reverse()
        .reduce((state, event) => reduceGroup(state, { t: 'events', events: [event] }), old);
      const byCatchUp = reduceGroup(old, { t: 'changes', changes });
      expectSameGroup(byEvents, fresh, 'by live events');
      expectSameGroup(byChaos, fresh, 'by events out of order');
      expectSameGroup(byCatchUp, fresh, 'by catching up');
      expect(byCatchUp.entities, 'what no page shows any more').toEqual(byEvents.entities);

      while (applied < live.events.length) reading.receive(live.events[applied++]);
      expect(Object.values(reading.store.getState())).toEqual(readStates);

      const stale = heard.map((event) => (event.t.startsWith('group.') ? '/api/groups' : event.path));
      const changed = Object.keys(lists).filter((path) => !isDeepStrictEqual(lists[path], oldLists[path]));
      expect(
        changed.filter((path) => !stale.includes(path)),
        'changed without a word',
      ).toEqual([]);
      for (const { t } of events) checkedEvents.add(t);
    }, PATIENCE);

    // The answer to a ping comes after everything that was sent before it.
    const heardOutside = outside.events.length;
    outside.socket.send(JSON.stringify({ t: 'ping', groupId }));
    await until(() => outside.events.slice(heardOutside).some(({ t }) => t === 'pong'));
    expect(outside.events.filter((event) => JSON.stringify(event).includes(groupId))).toEqual([]);
    return result;
  }

  return { check, checkedEvents };
}
