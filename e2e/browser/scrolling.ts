import type { Client } from '@gonggong/testkit';
import type { Page } from '@playwright/test';
import { timeline } from './fixtures.ts';

/** Posts "line FROM" to "line TO", in order, and returns their ids. */
export async function postLines(client: Client, groupId: string, from: number, to: number) {
  const ids: string[] = [];
  for (let n = from; n <= to; n++) ids.push((await client.send(groupId, `line ${n}`)).id);
  return ids;
}

export const line = (page: Page, n: number) => timeline(page).getByText(`line ${n}`, { exact: true });

export const frames = (page: Page, count = 3) =>
  page.evaluate(async (left) => {
    while (left--) await new Promise(requestAnimationFrame);
  }, count);

/**
 * Scrolls a screen at a time until "line LAST" is mounted. Returns every line met, the most rows that were
 * mounted at once, and the furthest that anything on screen moved by itself.
 */
export const scrollThrough = (page: Page, direction: 1 | -1, last: number) =>
  timeline(page).evaluate(
    async (box, { direction, last }) => {
      const met = new Set<number>();
      let mostRows = 0;
      let drift = 0;
      while (!met.has(last)) {
        box.scrollTop += direction * 600;
        const lines = () =>
          [...box.querySelectorAll('.markdown p')].filter((p) => /^line \d+$/.test(p.textContent));
        const onScreen = lines().find(
          (p) => p.getBoundingClientRect().top > box.getBoundingClientRect().top + 200,
        );
        const before = onScreen?.getBoundingClientRect().top ?? 0;
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        if (onScreen) drift = Math.max(drift, Math.abs(onScreen.getBoundingClientRect().top - before));
        for (const p of lines()) met.add(Number(p.textContent.slice(5)));
        mostRows = Math.max(mostRows, box.querySelectorAll('[data-row]').length);
      }
      return { met: [...met].sort((a, b) => a - b), mostRows, drift };
    },
    { direction, last },
  );

export const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
