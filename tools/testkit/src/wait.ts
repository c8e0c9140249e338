import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `check` gives something truthy, and returns that. */
export async function until<T>(check: () => T | Promise<T>, what = String(check), timeoutMs = 45_000) {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 5; Date.now() < deadline; pause = Math.min(100, pause * 1.5)) {
    const value = await check();
    if (value) return value as Exclude<NonNullable<T>, false>;
    await sleep(pause);
  }
  throw new Error(`Gave up waiting for: ${what}`);
}
