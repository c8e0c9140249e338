import fc from 'fast-check';
import { expect, test } from 'vitest';
import cases from '../cases/tunnel-frames.json' with { type: 'json' };
import { decodeFrame, encodeFrame, Problem } from '../src/index.ts';

const bytes = (hex) => new Uint8Array(Buffer.from(hex, 'hex'));

test.each(cases)('$name is encoded and decoded', ({ streamId, type, payloadHex, frameHex }) => {
  const frame = { streamId, type, payload: bytes(payloadHex) };
  expect(encodeFrame(frame)).toEqual(bytes(frameHex));
  expect(decodeFrame(bytes(frameHex))).toEqual(frame);
  expect(decodeFrame(bytes(`ffff${frameHex}`).subarray(2))).toEqual(frame);
});

test.each([-1, 2 ** 32, 1.5, Number.NaN])('%d is no stream id', (streamId) => {
  expect(() => encodeFrame({ streamId, type: 3, payload: bytes('') })).toThrow('Not a stream id');
});

test('any bytes either decode to the frame that encodes to them, or are refused with a cause', () => {
  const nearlyFrames = fc
    .tuple(fc.uint8Array({ minLength: 4, maxLength: 4 }), fc.nat(8), fc.uint8Array())
    .map(([id, type, payload]) => Uint8Array.of(...id, type, ...payload));
  const property = fc.property(fc.oneof(fc.uint8Array(), nearlyFrames), (input) => {
    if (input.length >= 5 && input[4] >= 1 && input[4] <= 6)
      expect(encodeFrame(decodeFrame(input))).toEqual(input);
    else expect(() => decodeFrame(input)).toThrow(Problem);
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
});
