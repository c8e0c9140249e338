import { join } from 'node:path';
import { Client, PASSWORD, ROOT } from '@gonggong/testkit';
import { expect, expectAccessible, test } from './fixtures.ts';

test('a person changes their name, picture and password, which signs out their other device', async ({
  team,
  open,
}) => {
  const ana = await team.addUser('Ana');
  const { username } = (await ana.api('GET /api/auth/session')).user;
  const other = await open(await new Client(team.url).login(username, PASSWORD), '/settings/profile');
  const page = await open(ana, '/settings/profile');

  await page.getByLabel('Display name').fill('Ana Lima');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(other.getByText('Ana Lima').first()).toBeVisible();
  const chooser = page.locator('input[type=file]');
  await chooser.setInputFiles({
    name: 'me.png',
    mimeType: 'image/png',
    buffer: Buffer.from('not a picture'),
  });
  await expect(page.getByText('cannot read that file')).toBeVisible();
  await chooser.setInputFiles(join(ROOT, 'apps/web/public/icon-512.png'));
  await expect(other.locator('img[src^="/api/avatars/"]').first()).toHaveJSProperty('naturalWidth', 256);
  await expectAccessible(page);

  await page.goto('/settings/security');
  await expect(page.getByRole('main').getByRole('listitem')).toHaveCount(2);
  await expectAccessible(page);
  await page.getByLabel('Current password').fill(PASSWORD);
  await page.getByLabel('New password').fill('a better one');
  await page.getByRole('button', { name: 'Change password' }).click();
  await expect(page.getByRole('main').getByRole('listitem')).toHaveCount(1);
  await expect(other.getByRole('button', { name: 'Sign in' })).toBeVisible();
});

test('over plain HTTP, the notification settings say why there is no push', async ({ team, open }) => {
  const page = await open(team.admin, '/settings/notifications', {
    baseURL: team.url.replace('127.0.0.1', 'insecure.test'),
  });
  await expect(page.getByText('Push needs HTTPS')).toBeVisible();
  await expect(page.getByRole('switch')).toBeDisabled();
  await expectAccessible(page);
});
