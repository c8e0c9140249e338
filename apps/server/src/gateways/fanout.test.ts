import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createLocalBus } from '../platform/bus/local-bus.ts';
import { Fanout } from './fanout.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
afterEach(() => void vi.useRealTimers());

/** Plays one run's deltas to a room at these times. Returns each frame's time, and the deltas in it. */
async function play(viewers, times) {
  const bus = createLocalBus();
  const fanout = new Fanout(bus);
  const frames = [];
  const record = (frame) => {
    const [{ from, to }] = JSON.parse(frame.subarray(frame.indexOf('[{')));
    frames.push([performance.now(), to - from]);
  };
  for (let n = 0; n < viewers; n++) fanout.join('room', { send: n === 0 ? record : () => {} });
  for (const [n, at] of times.entries()) {
    await vi.advanceTimersByTimeAsync(at - performance.now());
    bus.publish('room', { t: 'run.delta', runId: 'run', from: n, to: n + 1, steps: [] });
  }
  await vi.advanceTimersByTimeAsync(1000);
  return frames;
}

const every = (ms, count) => Array.from({ length: count }, (_, n) => n * ms);

test('with few viewers nothing is held back', async () => {
  const times = every(10, 100);
  expect(await play(3, times)).toEqual(times.map((at) => [at, 1]));
});

test('with many, a fast stream gets a frame every 50 ms, and loses nothing', async () => {
  const frames = await play(2000, every(10, 100));
  expect(frames.reduce((sum, [, deltas]) => sum + deltas, 0)).toBe(100);
  expect(frames.filter(([at]) => at > 400 && at <= 900).map(([, deltas]) => deltas)).toEqual(
    Array(10).fill(5),
  );
});

test('a delta that came late does not hold up the next', async () => {
  const times = [...every(60, 10), 640, 660, 720, 780];
  expect(await play(2000, times)).toEqual(times.map((at) => [at, 1]));
});
