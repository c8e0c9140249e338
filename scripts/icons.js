// Draws the installed app's icons from apps/web/public/icon.svg. Run it with tsx when that file changes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { findChromium } from '../tools/testkit/src/chromium.ts';

const folder = join(import.meta.dirname, '../apps/web/public');
const svg = readFileSync(join(folder, 'icon.svg'), 'utf8');
const [, colour] = /<rect[^>]* fill="(#\w+)"/.exec(svg);

const browser = await chromium.launch({ executablePath: findChromium() });
// A system cuts a maskable icon to a shape of its own, so that one fills the square and keeps a margin.
for (const [name, size, style] of [
  ['icon-192', 192, ''],
  ['icon-512', 512, ''],
  ['icon-maskable', 512, `background: ${colour}; padding: 6%`],
]) {
  const page = await browser.newPage({ viewport: { width: size, height: size } });
  await page.setContent(`<body style="margin: 0; display: grid; ${style}">${svg}`);
  await page.screenshot({ path: join(folder, `${name}.png`), omitBackground: true });
}
await browser.close();
