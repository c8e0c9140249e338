import { setTimeout as sleep } from 'node:timers/promises';
import type { X11 } from './x11.ts';

/** Media keys in the standard layout. */
const KEYCODES = Array.from({ length: 48 }, (_, n) => 208 + n);
/** A program looks a key up when it gets to the event, so the key must keep its meaning until then. */
const KEEP_MS = 1000;

const isOnKeyboard = (keysym: number) => keysym < 0x7f || (keysym >= 0xfe00 && keysym <= 0xffff);

/**
 * X11 types only what some key is bound to, and Xvnc stops typing new characters once its free keys are
 * used up. So each character is bound to a spare key first, the longest unused.
 */
export function spareKeys(x11: Pick<X11, 'bindKey'>) {
  const free = [...KEYCODES];
  const bound = new Map<number, { keycode: number; usedAt: number }>();

  async function vacate() {
    const [oldest] = bound;
    if (!oldest) throw new Error('No spare key is left');
    const [keysym, { keycode, usedAt }] = oldest;
    bound.delete(keysym);
    await sleep(Math.max(0, usedAt + KEEP_MS - performance.now()));
    return keycode;
  }

  return async (keysym: number) => {
    if (isOnKeyboard(keysym)) return;
    const known = bound.get(keysym)?.keycode;
    const keycode = known ?? free.pop() ?? (await vacate());
    bound.delete(keysym);
    bound.set(keysym, { keycode, usedAt: performance.now() });
    if (!known) await x11.bindKey(keycode, keysym);
  };
}
