import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { composer, expect, runCard, send, test, timeline } from './fixtures.ts';
import { frames, line, postLines, scrollThrough, upTo } from './scrolling.ts';

test('a link opens at its message, and scrolling either way from there is steady and complete', async ({
  team,
  open,
}) => {
  const { id: groupId } = await team.admin.api('POST /api/groups', { name: 'History' });
  const ids = await postLines(team.admin, groupId, 1, 500);
  const page = await open(team.admin, `/g/${groupId}?m=${ids[199]}`);
  await expect(line(page, 200)).toBeInViewport();

  const up = await scrollThrough(page, -1, 1);
  const down = await scrollThrough(page, 1, 500);
  expect(up.met.slice(0, 200)).toEqual(upTo(200));
  expect([...new Set([...up.met, ...down.met])]).toEqual(upTo(500));
  expect(Math.max(up.drift, down.drift)).toBeLessThanOrEqual(1);
  expect(Math.max(up.mostRows, down.mostRows)).toBeLessThan(200);

  await page.goto(`/g/${groupId}?m=${ids[9]}`);
  await expect(line(page, 10)).toBeInViewport();
  await send(page, 'line 501');
  await expect(line(page, 501)).toBeInViewport();
  await expect(line(page, 500)).toBeInViewport();
});

test('the page follows a stream at the end, and holds still for someone reading between two', async ({
  team,
  machine,
  open,
}) => {
  const { admin } = team;
  const { groupId } = await team.addBot(machine, { name: 'Above' });
  const { id: botId } = await admin.api('POST /api/bots', {
    name: 'Below',
    agent: 'claude',
    machineId: machine.id,
  });
  await admin.api('PUT /api/groups/:groupId/bots/:botId', { groupId, botId });
  const gate = join(team.folder(), 'go');
  const words = 'some more words\\n\\n'.repeat(12);
  const script = `::say ${words}halfway ::await ${gate} ::raw " " ::count 150 5`;
  await postLines(admin, groupId, 1, 5);
  const above = await admin.start(groupId, `@Above ${script}`);
  await postLines(admin, groupId, 6, 45);
  const page = await open(admin, `/g/${groupId}`);
  await expect(line(page, 45)).toBeInViewport();
  const below = await admin.start(groupId, `@Below ${script}`);
  await expect(runCard(page, below).getByText('halfway')).toBeInViewport();

  await timeline(page).hover();
  await page.mouse.wheel(0, -650);
  await expect(page.getByRole('button', { name: 'Jump to the latest' })).toBeVisible();
  await expect(line(page, 30)).toBeInViewport();
  await expect(runCard(page, above)).toContainText('halfway');
  await frames(page, 15);
  await line(page, 30).evaluate((element) => {
    window.tops = new Set();
    // A message posted from a frame callback is handled after that frame is painted.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      window.tops.add(Math.round(element.getBoundingClientRect().top));
      requestAnimationFrame(() => port2.postMessage(0));
    };
    port2.postMessage(0);
  });
  writeFileSync(gate, '');
  await Promise.all([admin.run(above), admin.run(below)]);
  await postLines(admin, groupId, 46, 50);
  await expect(runCard(page, above)).toHaveAttribute('data-status', 'completed');
  await frames(page);
  expect(await page.evaluate(() => window.tops.size)).toBe(1);

  await page.getByRole('button', { name: 'Jump to the latest' }).click();
  await page.getByRole('link', { name: /Above answered/ }).click();
  await expect(runCard(page, above)).toBeInViewport();
});

test('100 MB of output leaves the tab small and usable', async ({ team, machine, open }) => {
  test.slow();
  const { groupId } = await team.addBot(machine);
  const page = await open(team.admin, `/g/${groupId}/process`);
  await send(page, '@Bot ::flood 100');
  await expect(runCard(page)).toContainText('flood line');
  await composer(page).fill('still typing');
  await expect(runCard(page)).toHaveAttribute('data-status', 'completed', { timeout: 240_000 });
  await expect(page.getByRole('region', { name: 'Steps' })).toContainText('The output passed its limit');
  await page.keyboard.press('Enter');
  await expect(timeline(page).locator('[data-message]').last()).toContainText('still typing');

  const cdp = await page.context().newCDPSession(page);
  await cdp.send('HeapProfiler.collectGarbage');
  expect((await cdp.send('Runtime.getHeapUsage')).usedSize).toBeLessThan(50e6);
  expect(await page.locator('*').count()).toBeLessThan(5000);
});
