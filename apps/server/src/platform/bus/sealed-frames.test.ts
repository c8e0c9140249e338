import { expect, test } from 'vitest';
import { createSealer, PIECE_MAX_BYTES } from './sealed-frames.ts';

const [sender, receiver] = [createSealer('secret'), createSealer('secret')];

test('a frame is unreadable, and opens once, with the same secret and for the same subject', () => {
  const [frame] = sender.seal('a', 'provider key');
  const open = receiver.opener();
  expect(frame.includes('provider key')).toBe(false);
  expect(() => open('b', frame)).toThrow();
  expect(() => createSealer('other').opener()('a', frame)).toThrow();
  expect([open('a', frame), open('a', frame)]).toEqual([['provider key'], undefined]);
});

test('a message that lost a piece is dropped whole, and the next one arrives', () => {
  const open = receiver.opener();
  const [first, , last] = sender.seal('a', 'x'.repeat(2.5 * PIECE_MAX_BYTES));
  const frames = [first, last, ...sender.seal('a', 'next')];
  expect(frames.map((frame) => open('a', frame))).toEqual([undefined, undefined, ['next']]);
});
