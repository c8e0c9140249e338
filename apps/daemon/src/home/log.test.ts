import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Home } from './home.ts';
import { createLog, readLog } from './log.ts';

test('the log keeps three files, ends with the newest line, and holds no secret', async () => {
  const home = new Home(mkdtempSync(join(tmpdir(), 'gonggong-')));
  onTestFinished(() => rmSync(home.dir, { recursive: true }));
  const log = createLog(home, 'silent', (text) => text.replaceAll('known-secret', '***'));
  for (let n = 0; n < 100; n++) log.info('x'.repeat(100_000));
  log.warn({ url: 'https://ana:hunter2@git.example.com' }, 'known-secret, Bearer abcdefgh1234');

  expect(readdirSync(home.path('logs'))).toHaveLength(3);
  expect((await readLog(home)).length).toBeLessThan(7_000_000);
  expect(await readLog(home, 1)).toMatch(
    /Z warn \*\*\*, Bearer \*\*\* {"url":"https:\/\/\*\*\*@git.example.com"}\n$/,
  );
});
