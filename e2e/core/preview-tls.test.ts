import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:http2';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import {
  bareEnv,
  Client,
  exposeService,
  freePort,
  gonggong,
  MOCK_AGENT,
  PASSWORD,
  sampleSite,
  toLoopback,
} from '@gonggong/testkit';
import { Agent, setGlobalDispatcher } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { ownIdentity } from '../../apps/server/src/platform/http/certificates.ts';

test.each([
  ['a port', [], /^https:\/\/127\.0\.0\.1:\d+$/],
  ['a subdomain', ['--preview-domain', 'previews.test'], /^https:\/\/\w+\.previews\.test:\d+$/],
])(
  "under TLS, a preview on %s has the server's certificate and speaks HTTP/2",
  async (_mode, flags, address) => {
    const dir = mkdtempSync(join(tmpdir(), 'gonggong-'));
    const env = { ...bareEnv(dir), GONGGONG_ADAPTER_CMD: MOCK_AGENT, GONGGONG_ADMIN_PASSWORD: PASSWORD };
    const server = gonggong(['up', '--tls', '--port', '0', '--data', join(dir, 'data'), ...flags], env);
    onTestFinished(async () => {
      await server.kill();
      rmSync(dir, { recursive: true, force: true });
    });
    const [, url] = await server.printed(/listening on (\S+)\n[\s\S]*is online/);
    const { authority: ca } = await ownIdentity(join(dir, 'data/tls'), []);
    setGlobalDispatcher(new Agent({ connect: { ca } }));
    const admin = await new Client(url).login('admin', PASSWORD);
    const [{ id: machineId }] = (await admin.api('GET /api/machines')).items;
    const bot = await admin.api('POST /api/bots', { name: 'Bot', agent: 'claude', machineId, tier: 'full' });
    const group = await admin.api('POST /api/groups', { name: 'Team', botIds: [bot.id] });
    const port = await freePort();
    const previewId = await exposeService(admin, group.id, { name: 'web', command: sampleSite(port), port });

    const { origin, pathname, search } = new URL(
      (await admin.api('POST /api/previews/:previewId/open', { previewId })).url,
    );
    expect(origin).toMatch(address);
    const session = connect(origin, { ca, lookup: toLoopback });
    onTestFinished(() => session.destroy());
    const [entered] = await once(session.request({ ':path': pathname + search }).resume(), 'response');
    expect(entered['set-cookie'][0]).toContain('; Secure');
    const [cookie] = entered['set-cookie'][0].split(';');

    expect(await text(session.request({ ':path': '/', cookie }))).toContain('Sample site');
    const upload = session.request({ ':path': '/upload', ':method': 'POST', cookie }).end('no length');
    expect(await text(upload)).toBe(createHash('sha256').update('no length').digest('hex'));
    const socket = new WebSocket(`${origin}/socket`, { ca, lookup: toLoopback, origin, headers: { cookie } });
    expect(String((await once(socket, 'message'))[0])).toBe(`hello http://localhost:${port}`);
    socket.close();

    const events = session.request({ ':path': '/stream?type=text/event-stream', cookie });
    await once(events, 'response');
    events.close();
    await expect
      .poll(async () => JSON.parse(await text(session.request({ ':path': '/stats', cookie }))))
      .toMatchObject({ open: 0, sockets: 0 });
  },
);
