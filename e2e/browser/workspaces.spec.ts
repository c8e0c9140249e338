import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeRepo, PNG, writeFiles } from '@gonggong/testkit';
import { composer, expect, expectAccessible, runCard, send, test, timeline } from './fixtures.ts';

const SHOP = {
  'README.md': '# Shop\n',
  'src/total.ts': 'const tax = 0;\nexport default tax;\n',
  'logo.png': PNG,
};

test("a turn's changes are reviewed line by line, and undone", async ({ team, machine, open }) => {
  const dir = makeRepo(team.folder('shop'), SHOP);
  const { groupId } = await team.addBot(machine, { tier: 'full' });
  const page = await open(team.admin, `/g/${groupId}`);
  await send(page, '@Bot /cd ');
  await page.getByLabel('Path').fill(team.dir);
  await page.getByLabel('Path').press('Enter');
  await page.getByRole('button', { name: dir.slice(team.dir.length + 1) }).click();
  await expect(page.getByLabel('Path')).toHaveValue(dir);
  await page.getByRole('button', { name: 'Work here' }).click();
  await expect(page.getByTitle("Bot's workspace")).toContainText('main');

  await send(
    page,
    "@Bot ::shell sed -i 's/= 0/= 0.2/' src/total.ts; mv README.md NOTES.md; echo >> logo.png ::say Done",
  );
  await runCard(page).getByRole('button', { name: 'Receipt' }).click();
  await expect(page.getByRole('dialog')).toContainText('exit 0');
  await page.getByRole('dialog').getByRole('link', { name: 'NOTES.md' }).click();
  await expect(page.getByText('Renamed from README.md')).toBeVisible();
  await page.getByRole('button', { name: 'Next file' }).click();
  await expect(page.getByRole('img', { name: 'Before: logo.png' })).toHaveJSProperty('naturalWidth', 1);
  await page.getByRole('button', { name: 'Next file' }).click();
  await page.getByRole('button', { name: 'Side by side' }).click();
  await expect(page.locator('[data-line=added] .hljs-number')).toHaveText('0.2');
  await expectAccessible(page);

  for (const [kind, text] of [
    ['added', 'Name this rate'],
    ['same', 'No default export'],
  ]) {
    await page.locator(`[data-line=${kind}] button`).first().click();
    await page.keyboard.type(text);
  }
  await page.getByRole('button', { name: 'Send to Bot' }).click();
  await expect(timeline(page)).toContainText(
    /src\/total.ts:1.*Name this rate.*src\/total.ts:2.*No default export/s,
  );
  await expect
    .poll(async () =>
      (await team.admin.api('GET /api/groups/:groupId/runs', { groupId })).items.map(({ status }) => status),
    )
    .toEqual(['completed', 'completed']);

  await page.getByRole('button', { name: 'Undo' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Undo' }).click();
  await expect(page.getByText(/^Undone by/)).toBeVisible();
  expect([readFileSync(join(dir, 'src/total.ts'), 'utf8'), existsSync(join(dir, 'NOTES.md'))]).toEqual([
    SHOP['src/total.ts'],
    false,
  ]);
});

test("a repository is checked and set, accepted by the Bot's owner, and browsed", async ({
  team,
  machine,
  open,
}) => {
  const ben = await team.addUser('Ben');
  const { groupId } = await team.addBot(machine, { members: [ben] });
  const repo = makeRepo(team.folder(), SHOP, 'trunk');
  // The machine's own git settings lead this address to the folder above.
  const ssh = join(writeFiles(team.folder(), { ssh: `exec git upload-pack ${repo}` }), 'ssh');
  writeFiles(machine.dir, { '.gitconfig': `[core]\nsshCommand = sh ${ssh}\n[ssh]\nvariant = ssh\n` });
  const url = 'ssh://git@shop.test:2222/shop.git';
  const page = await open(team.admin, `/groups/${groupId}/repository`);
  await page.getByLabel('Address').fill(url);
  await page.getByLabel('Branch').focus();
  await expect(page.getByText('Reachable')).toBeVisible();
  await expect(page.locator('datalist option')).toHaveAttribute('value', 'trunk');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('button', { name: 'Remove' })).toBeVisible();

  await team.admin.api('PUT /api/groups/:groupId/members/:userId', {
    groupId,
    userId: ben.id,
    role: 'admin',
  });
  await ben.api('PUT /api/groups/:groupId/repository', {
    groupId,
    url: url.replace('shop.git', 'store.git'),
  });
  await page.goto(`/g/${groupId}`);
  await page.getByRole('button', { name: 'Accept and clone' }).click();
  await page.getByTitle("Bot's workspace").filter({ hasText: 'trunk' }).click();
  await page.getByRole('menuitem', { name: 'Files' }).click();
  await page.getByRole('link', { name: 'README.md' }).click();
  await expect(page.getByRole('heading', { name: 'Shop' })).toBeVisible();
  await page.getByLabel('Find a file').fill('logo');
  await page.getByRole('link', { name: 'logo.png' }).click();
  await expect(page.getByRole('img', { name: 'logo.png' })).toHaveJSProperty('naturalWidth', 1);

  await composer(page).pressSequentially('@Bot see @tot');
  await page.getByRole('option', { name: 'total.ts' }).click();
  await expect(composer(page)).toHaveValue('@Bot see `src/total.ts` ');
});

test('files are attached by picker, paste and drop, and none can run as a page', async ({
  team,
  machine,
  open,
}) => {
  const { groupId } = await team.addBot(machine);
  const page = await open(team.admin, `/g/${groupId}`);
  const script = '<script>localStorage.ran = 1</script>';
  await page
    .locator('input[type=file]')
    .first()
    .setInputFiles([
      { name: '截图.png', mimeType: 'image/png', buffer: PNG },
      { name: 'page.html', mimeType: 'text/html', buffer: Buffer.from(script) },
    ]);
  await composer(page).evaluate((box, svg) => {
    const holding = (name) => {
      const data = new DataTransfer();
      data.items.add(new File([svg], name));
      return data;
    };
    box.dispatchEvent(new ClipboardEvent('paste', { bubbles: true, clipboardData: holding('pasted.svg') }));
    box.dispatchEvent(new DragEvent('drop', { bubbles: true, dataTransfer: holding('dropped.txt') }));
  }, `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">${script}</svg>`);
  await expect(page.getByRole('button', { name: /^Remove / })).toHaveCount(4);
  await expect(page.getByRole('progressbar')).toHaveCount(0);
  await composer(page).press('Enter');
  await expect(timeline(page).getByRole('img', { name: '截图.png' })).toHaveJSProperty('naturalWidth', 1);
  await expect(timeline(page).getByRole('img', { name: 'pasted.svg' })).toHaveJSProperty('naturalWidth', 9);

  for (const name of ['page.html', 'pasted.svg']) {
    const href = await timeline(page).getByTitle(name).getAttribute('href');
    const download = page.waitForEvent('download');
    await page.evaluate((to) => location.assign(to), href);
    expect((await download).suggestedFilename()).toBe(name);
  }
  expect(await page.evaluate(() => localStorage.ran)).toBeUndefined();
});
