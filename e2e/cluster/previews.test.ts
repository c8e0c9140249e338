import { createHash, randomBytes } from 'node:crypto';
import { connect } from 'node:tls';
import {
  exposeService,
  freePort,
  sampleSite,
  startCluster,
  suiteEngines,
  until,
  Visitor,
} from '@gonggong/testkit';
import { afterAll, expect, test } from 'vitest';

const cluster = await startCluster(suiteEngines(), 3, { GONGGONG_PREVIEW_DOMAIN: 'previews.localhost' });
afterAll(() => cluster.stop());
const { nodes, first, admin, via, proxy } = cluster;
// The proxy hands the control socket and the tunnel to different nodes.
const machine = await first.addMachine(admin, {}, proxy.url);
const member = via(await first.addUser('Member'));
const { groupId, botId } = await first.addBot(machine, { tier: 'full', members: [member] });
const port = await freePort();
const previewId = await exposeService(admin, groupId, { name: 'web', command: sampleSite(port), port });

/** The same viewer, on each node in turn. */
async function onEveryNode(client) {
  const { origin, cookie } = await Visitor.of(client, previewId);
  return nodes.map(({ url }) =>
    Object.assign(new Visitor(origin.replace(/\d+$/, new URL(url).port)), { cookie }),
  );
}
const openAtSite = async () => (await fetch(`http://127.0.0.1:${port}/stats`)).json();

test('pages, uploads, downloads and sockets work on every node, and leave nothing open', async () => {
  const body = randomBytes(3_000_000);
  for (const viewer of await onEveryNode(member)) {
    expect((await viewer.get('/')).text).toContain('Sample site');
    expect((await viewer.get('/upload', { method: 'POST', body })).text).toBe(
      createHash('sha256').update(body).digest('hex'),
    );
    expect((await viewer.get('/bytes?count=5000000')).body).toHaveLength(5_000_000);
    (await viewer.stream('/bytes?count=1000000000')).destroy();
    const { socket, messages } = await viewer.socket('/socket');
    socket.send('echo');
    await until(() => messages.includes('echo'));
    socket.close();
  }
  await expect.poll(openAtSite).toMatchObject({ open: 0, sockets: 0 });
});

test("a workspace's files are read through every node", async () => {
  await admin.turn(groupId, '@Bot ::write notes.txt shared');
  for (const node of nodes) {
    const content = await via(member, node).api('GET /api/groups/:groupId/bots/:botId/files/content', {
      groupId,
      botId,
      path: 'notes.txt',
    });
    expect(content.text).toBe('shared');
  }
});

test('previews come back on every node after the tunnel moves', async () => {
  const viewers = await onEveryNode(member);
  proxy.cut();
  for (const viewer of viewers)
    await expect.poll(async () => (await viewer.get('/')).text).toContain('Sample site');
});

test("someone's presence reaches the other nodes", async () => {
  const watching = await via(admin, nodes[0]).listen();
  const { socket } = await via(member, nodes[1]).listen();
  await watching.seen((event) => event.t === 'presence' && event.online.includes(member.id));
  socket.close();
  await watching.seen((event) => event.t === 'presence' && event.offline.includes(member.id));
});

test("a removed member's sockets close on every node", async () => {
  const viewers = await onEveryNode(member);
  const sockets = await Promise.all(viewers.map((viewer) => viewer.socket('/socket')));
  await via(admin, first).api('DELETE /api/groups/:groupId/members/:userId', { groupId, userId: member.id });
  await Promise.all(sockets.map(({ closed }) => closed));
  for (const viewer of viewers) expect((await viewer.get('/')).text).not.toContain('Sample site');
});

test('a node refuses a peer without the secret', async () => {
  const relayPort = await freePort();
  await first.server.kill();
  first.options.env = { ...first.options.env, GONGGONG_NODE_ADDRESS: `127.0.0.1:${relayPort}` };
  await first.startServer();
  const pskCallback = () => ({ psk: randomBytes(32), identity: 'node' });
  const stranger = connect({
    host: '127.0.0.1',
    port: relayPort,
    ciphers: 'TLS_AES_128_GCM_SHA256',
    pskCallback,
  });
  const outcome = await new Promise((resolve) => stranger.on('error', resolve).on('secureConnect', resolve));
  expect(outcome.code).toMatch(/^ERR_SSL|^EPROTO/);
});
