import { Problem } from '@gonggong/protocol';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { applyDelta, EMPTY_GROUP, LiveSocket, messagesOf, Outbox, reduceGroup } from './index.ts';

const posted = (rev, seq = rev) => ({
  t: 'message.new',
  groupId: 'g',
  rev,
  message: { id: `m${seq}`, groupId: 'g', seq, rev, threadId: null, text: `as of ${rev}` },
});
const page = (rev, events, more = {}) => ({
  t: 'page',
  thread: '',
  side: 'replace',
  page: {
    rev,
    items: events.map(({ message }) => message),
    related: [],
    hasOlder: false,
    hasNewer: false,
    ...more,
  },
});
const seqs = (state) => messagesOf(state).map(({ seq }) => seq);

test('events in any order, repeated, and around the first page, give the same state and never a hole', () => {
  const history = [1, 2, 3, 4, 5, 6].map((rev) => posted(rev)).concat(posted(7, 2), posted(8, 5));
  const inputs = [
    page(2, history.slice(0, 2)),
    ...[...history, ...history].map((event) => ({ t: 'events', events: [event] })),
  ];
  fc.assert(
    fc.property(fc.shuffledSubarray(inputs, { minLength: inputs.length }), (shuffled) => {
      let state = EMPTY_GROUP;
      for (const input of shuffled) {
        state = reduceGroup(state, input);
        expect(seqs(state)).toEqual(seqs(state).map((_seq, index) => index + 1));
      }
      expect(state).toMatchObject({ rev: 8, head: 8, early: [] });
      expect(messagesOf(state).map(({ rev }) => rev)).toEqual([1, 7, 3, 4, 8, 6]);
    }),
    { seed: 1 },
  );
});

test('a new message does not join a timeline that is open further back, and is forgotten by a trim', () => {
  let state = reduceGroup(EMPTY_GROUP, page(9, [posted(1), posted(2)], { hasNewer: true }));
  state = reduceGroup(state, { t: 'events', events: [posted(10)] });
  expect(seqs(state)).toEqual([1, 2]);
  state = reduceGroup(state, { t: 'trim', thread: '', span: state.spans[''] });
  expect(state.entities.message.size).toBe(2);

  // This page was read before message 10 was posted, so the state asks for that again.
  state = reduceGroup(state, { ...page(9, [posted(9)], { hasOlder: true }), side: 'newer' });
  expect(state).toMatchObject({ rev: 9, head: 10 });
});

test('a delta is merged once, a gap is noticed, and a long run keeps only its latest steps', () => {
  const text = (from, step, offset, text) => ({
    from,
    to: from + 1,
    steps: [{ kind: 'text', step, offset, text }],
  });
  let held = applyDelta({ steps: [], seq: 0, hasOlder: false }, text(0, 0, 0, 'ab'));
  held = applyDelta(held, text(1, 0, 1, 'bc'));
  expect(applyDelta(held, text(1, 0, 1, 'bc')).steps).toMatchObject([{ text: 'abc' }]);
  expect(applyDelta(held, text(3, 0, 3, 'd'))).toBeUndefined();
  expect(applyDelta(held, text(2, 0, 4, 'e'))).toBeUndefined();

  for (let step = 1; step <= 100; step++) held = applyDelta(held, text(step + 1, step, 0, 'x'.repeat(1e6)));
  expect(held.steps.map(({ step }) => step)).toEqual([99, 100]);
  expect(held.hasOlder).toBe(true);
});

test('a refused message keeps its text and holds up no other', async () => {
  const sent = [];
  const api = async (_route, { text }) => {
    if (text === 'bad') throw new Problem('invalid_input', 'No');
    return { id: String(sent.push(text)) };
  };
  const outbox = new Outbox(api, async () => {});
  for (const text of ['one', 'bad', 'two']) outbox.send({ groupId: 'g', text });
  await expect
    .poll(() => outbox.store.getState().items)
    .toMatchObject([{ state: 'refused', input: { text: 'bad' } }]);
  expect(sent).toEqual(['one', 'two']);
});

test('a socket that does not answer a ping is replaced', ({ onTestFinished }) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const dialled = [];
  const socket = new LiveSocket({
    dial(handlers) {
      dialled.push({ ...handlers, send: vi.fn(), close: vi.fn() });
      return dialled.at(-1);
    },
    receive() {},
    watchedGroup: () => 'g',
  });
  socket.wake();
  dialled[0].frame('[{"t":"ready"}]');
  socket.wake();
  expect(dialled[0].send).toHaveBeenCalledWith('{"t":"ping","groupId":"g"}');
  vi.advanceTimersByTime(9000);
  expect(dialled[0].close).toHaveBeenCalled();
  expect(dialled).toHaveLength(2);
});
