import { composer, expect, expectAccessible, PHONE, runCard, send, test, timeline } from './fixtures.ts';

test('Enter that confirms an input method’s candidate sends nothing', async ({ team, open }) => {
  const { id: groupId } = await team.admin.api('POST /api/groups', { name: 'IME' });
  const page = await open(team.admin, `/g/${groupId}`, { locale: 'zh-CN' });
  await expect(composer(page)).toHaveAttribute('placeholder', '发消息给 IME');
  await composer(page).focus();
  const cdp = await page.context().newCDPSession(page);
  const enter = (windowsVirtualKeyCode) =>
    cdp.send('Input.dispatchKeyEvent', {
      type: 'rawKeyDown',
      key: 'Enter',
      code: 'Enter',
      windowsVirtualKeyCode,
    });
  const compose = (text) =>
    cdp.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });

  await compose('nihao');
  await enter(13);
  await cdp.send('Input.insertText', { text: '你好' });
  // Safari ends the composition first, and then sends the key with code 229.
  await compose('shijie');
  await cdp.send('Input.insertText', { text: '世界' });
  await enter(229);
  await expect(composer(page)).toHaveValue('你好世界');

  await page.keyboard.press('Shift+Enter');
  await page.keyboard.insertText('**注意：**再见');
  await page.keyboard.press('Enter');
  await expect(timeline(page).locator('[data-message]')).toHaveCount(1);
  const { items } = await team.admin.api('GET /api/groups/:groupId/messages', { groupId });
  expect(items.map(({ text }) => text)).toEqual(['你好世界\n**注意：**再见']);
  await expect(timeline(page).locator('strong')).toHaveText('注意：');
});

test('sending and copying work outside a secure context', async ({ team, machine, open }) => {
  const { groupId } = await team.addBot(machine);
  const page = await open(team.admin, `/g/${groupId}`, {
    baseURL: team.url.replace('127.0.0.1', 'insecure.test'),
  });
  expect(await page.evaluate(() => [isSecureContext, 'clipboard' in navigator])).toEqual([false, false]);
  await send(page, '@Bot ::say ```ts\\nconst answer = 42;\\n```');
  await expect(runCard(page)).toHaveAttribute('data-status', 'completed');
  await expect(runCard(page).locator('.hljs-keyword')).toHaveText('const');
  await runCard(page).getByRole('button', { name: 'Copy', exact: true }).click();
  await composer(page).press('ControlOrMeta+v');
  await expect(composer(page)).toHaveValue('const answer = 42;');
});

test('HTML, script links and remote images stay inert, in messages, names and an agent’s output', async ({
  team,
  machine,
  open,
}) => {
  const tag = '<img src=x onerror=alert(1)>';
  const remote = `${team.url.replace('127.0.0.1', 'insecure.test')}/icon.svg`;
  const hostile = `${tag} <script>alert(2)</script> [one](javascript:alert(3)) [two](JaVa&#83;cript:alert(4)) [three](data:text/html,x) ![pixel](${remote}) &lt;b&gt;`;
  const author = await team.addUser(tag);
  const { groupId } = await team.addBot(machine, { name: '<b>Bot</b>', members: [author] });
  await team.admin.api('PATCH /api/groups/:groupId', { groupId, name: tag });
  const page = await open(team.admin, `/g/${groupId}/process`);
  const harm = [];
  page.on('dialog', (dialog) => harm.push(dialog.message()));
  page.on('request', (request) => /insecure\.test|\/x$/.test(request.url()) && harm.push(request.url()));
  await expect(composer(page)).toBeVisible();
  await author.turn(groupId, `@<b>Bot</b> ::write <svg/onload=alert(5)> text ::say ${hostile}`);

  await expect(runCard(page)).toContainText(`${tag} <script>alert(2)</script> one two three pixel <b>`);
  await expect(page.getByRole('region', { name: 'Steps' })).toContainText('<svg/onload=alert(5)>');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(tag);
  await expect(page.getByRole('main').locator('img, script, b, [onload]')).toHaveCount(0);
  expect(
    new Set(await page.locator('.markdown a').evaluateAll((links) => links.map(({ href }) => href))),
  ).toEqual(new Set([remote]));
  expect(harm).toEqual([]);
  const policy = (await page.request.get('/')).headers()['content-security-policy'];
  expect(policy).toContain("default-src 'self'");
  expect(policy).not.toMatch(/script-src[^;]*unsafe/);
});

test('a whole turn with an approval can be done by keyboard', async ({ team, machine, open }) => {
  const { groupId } = await team.addBot(machine, { name: 'Keys' });
  const page = await open(team.admin, `/g/${groupId}`);
  async function tabBackTo(target) {
    await expect(target).toBeVisible();
    for (
      let presses = 0;
      presses < 25 && !(await target.evaluate((element) => element === document.activeElement));
      presses++
    ) {
      await page.keyboard.press('Shift+Tab');
    }
    await expect(target).toBeFocused();
  }
  await expect(composer(page)).toBeFocused();
  await page.keyboard.type('@k');
  await expect(page.getByRole('option', { name: /Keys/ })).toBeVisible();
  await page.keyboard.press('Tab');
  await page.keyboard.insertText('::shell touch made ::say Made it');
  await page.keyboard.press('Enter');
  await tabBackTo(runCard(page).getByRole('button', { name: /^Allow( once)?$/ }));
  await page.keyboard.press('Enter');
  await expect(runCard(page)).toHaveAttribute('data-status', 'completed');

  await tabBackTo(timeline(page));
  await page.keyboard.press('ArrowUp');
  await expect(runCard(page)).toBeFocused();
  await expect(runCard(page).getByRole('toolbar')).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(composer(page)).toBeFocused();
});

for (const [name, options] of Object.entries({
  'a light desktop': {},
  'a dark phone': { ...PHONE, colorScheme: 'dark' },
})) {
  test(`the main screens pass axe and fit on ${name}`, async ({ team, machine, open }) => {
    test.slow();
    const { admin } = team;
    const { groupId, botId } = await team.addBot(machine);
    await admin.turn(
      groupId,
      '@Bot ::think Hm ::shell ls ::say **Done**, see [docs](https://example.com)\\n```js\\nlet a = "b"; // c\\n```',
    );
    await admin.turn(groupId, '@Bot ::fail -32000 Authentication required');
    const runId = await admin.start(groupId, '@Bot ::plan +Look | >Test | Ship ::shell touch made');
    await admin.run(runId, 'awaiting_approval');
    const page = await open(admin, '/start', { ...options, reducedMotion: 'reduce' });
    const screens = {
      '/start': 'Connect a machine',
      [`/g/${groupId}`]: 'Waiting for your approval',
      [`/g/${groupId}/process`]: 'Asked by',
      [`/groups/${groupId}/`]: 'Leave this chat',
      [`/bots/${botId}/`]: 'Remove this Bot',
      [`/machines/${machine.id}/`]: 'Remove this machine',
      '/settings/appearance': 'Language',
      '/admin/': 'Admin',
    };
    async function check(name) {
      await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
      const spill = await page
        .locator('main, main > div > .overflow-y-auto')
        .evaluateAll((boxes) => boxes.map((box) => box.scrollWidth - box.clientWidth));
      expect(Math.max(...spill), name).toBe(0);
      await expectAccessible(page);
    }
    for (const [path, text] of Object.entries(screens)) {
      await page.goto(path);
      await expect(page.getByText(text).filter({ visible: true }).first()).toBeVisible();
      await check(path);
      // Every page of these settings, or tab of the workbench. Each look takes every other one, and so half the time.
      const tabs = page.getByRole('tablist').first().getByRole('tab');
      for (const [index, tab] of (await tabs.all()).entries()) {
        if (index % 2 !== Number('isMobile' in options)) continue;
        if ((await tab.getAttribute('aria-selected')) === 'true') continue;
        await tab.click();
        await expect(tab).toHaveAttribute('aria-selected', 'true');
        await check(`${path} ${await tab.innerText()}`);
      }
    }
    await page.goto('/');
    await page.getByRole('button', { name: 'New Bot' }).click();
    await expect(page.getByRole('dialog').getByRole('radio').first()).toBeVisible();
    await expectAccessible(page);
    await page.keyboard.press('Escape');
    await page.getByRole('button', { name: 'Add a machine' }).click();
    await expect(page.getByRole('dialog').locator('code')).toBeVisible();
    await expectAccessible(page);
    await admin.api('POST /api/runs/:runId/stop', { runId });
  });
}
