import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  bareEnv,
  Client,
  exposeService,
  findProgram,
  freePort,
  PASSWORD,
  ROOT,
  sampleSite,
  startProcess,
  Team,
  toLoopback,
  until,
} from '@gonggong/testkit';
import { Agent, setGlobalDispatcher } from 'undici';
import { afterAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { ownIdentity } from '../../apps/server/src/platform/http/certificates.ts';

const program = findProgram('nginx', 'apt-get install nginx-light');
const port = await freePort();
const publicUrl = `https://localhost:${port}`;
const team = await Team.start({ args: ['--public-url', publicUrl, '--preview-domain', 'previews.test'] });
const dir = team.folder('nginx');
const { authority: ca } = await ownIdentity(dir, ['localhost', '*.previews.test']);
writeFileSync(join(dir, 'root.pem'), ca);

// The configuration that the manual gives, with this test's addresses.
const site = readFileSync(join(ROOT, 'deploy/nginx.conf'), 'utf8')
  .replace('127.0.0.1:7420', new URL(team.url).host)
  .replace('listen 443', `listen 127.0.0.1:${port}`)
  .replace(/\/etc\/gonggong\/\w+\.pem/g, join(dir, 'server.pem'));
const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
  (kind) => `${kind}_temp_path ${dir}/${kind};`,
);
writeFileSync(
  join(dir, 'nginx.conf'),
  `daemon off; master_process off; pid ${dir}/pid; events {} http { access_log off; ${scratch.join(' ')}\n${site} }`,
);
const nginx = startProcess(program, ['-p', dir, '-e', 'stderr', '-c', join(dir, 'nginx.conf')], bareEnv(dir));
afterAll(() => nginx.kill().finally(() => team.stop()));

/** Every later request comes from this address of the loopback range. */
const comeFrom = (localAddress) =>
  setGlobalDispatcher(new Agent({ localAddress, connect: { ca, lookup: toLoopback } }));
comeFrom('127.0.0.2');
await until(
  () =>
    fetch(`${publicUrl}/api/health`).then(
      ({ ok }) => ok,
      () => false,
    ),
  'nginx to answer',
);
const admin = await new Client(publicUrl).login('admin', PASSWORD);

test("the server knows each client's own address, whatever header the client sends", async () => {
  const browser = new Client(publicUrl);
  const response = await browser.fetch({
    method: 'POST',
    path: '/api/auth/login',
    headers: { origin: publicUrl, 'content-type': 'application/json', 'x-forwarded-for': '192.0.2.1' },
    body: JSON.stringify({ username: 'admin', password: PASSWORD }),
  });
  expect(response.headers.get('set-cookie')).toContain('; Secure');
  const { items } = await browser.api('GET /api/me/devices');
  expect(items.find(({ current }) => current).address).toBe('127.0.0.2');

  comeFrom('127.0.0.3');
  await Promise.allSettled(Array.from({ length: 10 }, () => browser.login('admin', 'a wrong guess')));
  await expect(browser.login('admin', PASSWORD)).rejects.toMatchObject({ code: 'rate_limited' });
  comeFrom('127.0.0.2');
  await browser.login('admin', PASSWORD);
});

test('links, a machine, live events, large files and a preview all work through the proxy', async () => {
  expect((await admin.api('POST /api/invitations')).url).toContain(`${publicUrl}/join#`);
  const machine = await team.addMachine(admin, { NODE_EXTRA_CA_CERTS: join(dir, 'root.pem') }, publicUrl);
  const { groupId } = await team.addBot(machine, { owner: admin, tier: 'full' });
  const socketTo = (url, cookie) =>
    new WebSocket(url, { ca, lookup: toLoopback, origin: new URL(url).origin, headers: { cookie } });
  const live = socketTo(`${publicUrl}/ws/web`, admin.cookie);
  let frames = '';
  live.on('message', (frame) => (frames += frame));
  await until(() => frames.includes('"ready"'));
  expect((await admin.turn(groupId, '@Bot ::say Through')).reply).toBe('Through');
  await until(() => frames.includes('"completed"'));
  live.close();

  const body = randomBytes(5_000_000);
  const upload = await admin.fetch({
    method: 'POST',
    path: `/api/groups/${groupId}/attachments?name=a.bin`,
    body,
  });
  expect(await upload.json()).toMatchObject({ size: body.length });

  const sitePort = await freePort();
  const previewId = await exposeService(admin, groupId, {
    name: 'web',
    command: sampleSite(sitePort),
    port: sitePort,
  });
  const { origin, pathname, search } = new URL(
    (await admin.api('POST /api/previews/:previewId/open', { previewId })).url,
  );
  expect(origin).toBe(`https://${previewId}.previews.test:${port}`);
  const viewer = new Client(origin);
  expect((await viewer.fetch({ path: '/' })).headers.get('x-gonggong-preview')).toBe('denied');
  expect((await viewer.fetch({ path: pathname + search })).headers.get('set-cookie')).toContain('; Secure');
  const seen = await (await viewer.fetch({ path: '/headers' })).json();
  expect([seen.host, seen['x-forwarded-for']]).toEqual([`localhost:${sitePort}`, undefined]);
  const echoed = await viewer.fetch({ method: 'POST', path: '/upload', headers: { origin }, body });
  expect(await echoed.text()).toBe(createHash('sha256').update(body).digest('hex'));
  const hotReload = socketTo(`${origin}/socket`, viewer.cookie);
  expect(String((await once(hotReload, 'message'))[0])).toBe(`hello http://localhost:${sitePort}`);
  hotReload.close();
});
