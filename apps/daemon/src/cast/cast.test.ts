import { PassThrough, Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Arrangement } from './arrangement.ts';
import { hands } from './capture/hands.ts';
import { keyboard } from './capture/keys.ts';
import { InputGate } from './input-gate.ts';
import { encodingsMessage, keyMessage, pointerMessage, RFB_VERSION, resizeMessage } from './rfb.ts';

const hello = Buffer.from(`${RFB_VERSION}\x01\x01`);
const update = Buffer.from([3, 1, 0, 0, 0, 0, 1, 0, 1, 0]);
const clipboard = Buffer.from([6, 0, 0, 0, 0, 0, 0, 8, ...keyMessage(0x61, true)]);
const input = [keyMessage(0x61, true), keyMessage(0x61, false), pointerMessage(1, 10, 20)];

async function through(chunks, hasControl) {
  const passed = [];
  const gate = new InputGate({ write: (bytes) => passed.push(bytes), hasControl: () => hasControl });
  const error = await gate.carry(Readable.from(chunks)).catch((error) => error);
  return { passed: Buffer.concat(passed), error };
}

test("however the bytes are cut, only a controller's input passes, and nobody's clipboard or resizing", async () => {
  const messages = fc.array(fc.constantFrom(update, clipboard, resizeMessage(9, 9), Buffer.concat(input)));
  await fc.assert(
    fc.asyncProperty(
      messages,
      fc.integer({ min: 1, max: 30 }),
      fc.boolean(),
      async (sent, size, hasControl) => {
        const bytes = Buffer.concat([hello, ...sent]);
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
          bytes.subarray(n * size, (n + 1) * size),
        );
        const allowed = sent.filter(([type]) => type === 3 || (hasControl && type === 4));
        expect((await through(chunks, hasControl)).passed).toEqual(Buffer.concat([hello, ...allowed]));
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test('a viewer cannot take the screen for itself, ask for other ways of input, or speak another protocol', async () => {
  const alone = Buffer.from(`${RFB_VERSION}\x01\x00`);
  const { passed } = await through([alone, encodingsMessage([7, -258, -316, -309, 0xc0a1e5ce, -223])], false);
  expect(passed).toEqual(Buffer.concat([hello, encodingsMessage([7, -223])]));
  expect((await through([Buffer.from('RFB 003.003\n')], true)).error.message).toMatch(/Only RFB 3.8/);
  expect((await through([hello, Buffer.of(255, 0)], true)).error.message).toMatch(/message 255/);
  expect((await through([hello, Buffer.of(6, 0, 0, 0, 0x7f, 0, 0, 0)], true)).error.code).toBe('too_large');
});

test('when control ends, the keys and buttons that were down are let go', async () => {
  const passed = [];
  const gate = new InputGate({ write: (bytes) => passed.push(bytes), hasControl: () => true });
  const viewer = new PassThrough();
  viewer.end(Buffer.concat([hello, keyMessage(0xffe3, true), pointerMessage(1, 5, 6)]));
  await expect(gate.carry(viewer)).rejects.toThrow('ended');
  gate.release();
  expect(passed.slice(-2)).toEqual([keyMessage(0xffe3, false), pointerMessage(0, 5, 6)]);
});

test('a private screen fits its windows, and the keys go back to the main one when a dialog closes', () => {
  const display = { move: vi.fn(), focus: vi.fn(), resize: vi.fn() };
  const arrangement = new Arrangement(display, () => {});
  const show = (id, width, height) => {
    arrangement.apply({ t: 'placed', id, x: 0, y: 0, width, height });
    arrangement.apply({ t: 'shown', id });
  };
  show(9, 1, 1);
  expect(arrangement.hasWindow).toBe(false);
  show(1, 900, 600);
  show(2, 300, 200);
  arrangement.apply({ t: 'hidden', id: 2 });
  expect(display.resize.mock.calls).toEqual([[{ width: 900, height: 600 }]]);
  expect(display.move.mock.calls).toEqual([[2, 300, 200]]);
  expect(display.focus.mock.calls.flat()).toEqual([1, 2, 1]);
});

test("on a desktop, editing shortcuts work and the system's do not", () => {
  const stroke = (platform, ...keysyms) =>
    keysyms
      .map(
        (
          (press) => (keysym) =>
            press(keysym, true)
        )(keyboard(platform)),
      )
      .at(-1);
  const [SHIFT, CONTROL, ALT, SUPER, TAB] = [0xffe1, 0xffe3, 0xffe9, 0xffeb, 0xff09];
  expect(stroke('darwin', 0x1004f60)).toEqual({ text: '你' });
  expect(stroke('darwin', CONTROL, SHIFT, 0x5a)).toEqual({ key: 'z', modifiers: ['command', 'shift'] });
  expect(stroke('win32', SHIFT, TAB)).toEqual({ key: 'tab', modifiers: ['shift'] });
  expect(stroke('win32', SUPER, 0x78)).toEqual({ key: 'x', modifiers: ['control'] });
  for (const keys of [
    [SUPER],
    [SUPER, 0x20],
    [ALT, TAB],
    [SUPER, 0x72],
    [CONTROL, ALT, 0xffff],
    [SUPER, 0x71],
  ])
    expect(stroke('darwin', ...keys)).toBeUndefined();
});

test('on a desktop, nothing is done outside the window, under another one, or while another has the keys', () => {
  const done = [];
  const robot = new Proxy(
    {},
    {
      get:
        (_robot, name) =>
        (...args) =>
          done.push([name, ...args]),
    },
  );
  const window = (isOwn, x, width) => ({
    isOwn,
    x,
    y: 0,
    width,
    height: 100,
    native: { isFocused: () => !isOwn },
  });
  const input = hands(robot, () => [window(false, 150, 100), window(true, 100, 100)]);
  done.length = 0;
  input.key(0x61, true);
  for (const across of [0.75, 1.5]) for (const buttons of [1, 0]) input.pointer(buttons, across, 0.5);
  expect(done).toEqual([]);
  input.pointer(1, 0.25, 0.5);
  input.pointer(0, 0.75, 0.5);
  expect(done).toEqual([
    ['moveMouse', 125, 50],
    ['mouseToggle', 'down', 'left'],
    ['mouseToggle', 'up', 'left'],
  ]);
});
