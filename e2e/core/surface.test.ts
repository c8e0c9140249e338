// What scripts rely on, driven as a script would: the commands, raw REST with a cookie, and an agent of its own.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { bareEnv, gonggong, until } from '@gonggong/testkit';
import { afterAll, expect, test } from 'vitest';

const root = mkdtempSync(join(tmpdir(), 'gonggong-'));
const started = [];
afterAll(async () => {
  await Promise.all(started.map((process) => process.kill()));
  rmSync(root, { recursive: true, force: true });
});

function start(home, args, agentFlags = '') {
  const env = {
    ...bareEnv(root),
    GONGGONG_HOME: join(root, home),
    GONGGONG_DATA: join(root, 'data'),
    GONGGONG_ADMIN_PASSWORD: 'open sesame 1',
    GONGGONG_ADAPTER_CMD: ` node ./bare-agent.js ${agentFlags}\r\n`,
  };
  return started[started.push(gonggong(args, env, import.meta.dirname)) - 1];
}
const [, url] = await start('first', ['up', '--port', '0']).printed(/listening on (\S+)\n/);

async function login(username, password) {
  let cookie = '';
  async function call(path, body) {
    const headers = { cookie, 'content-type': 'application/json' };
    const response = await fetch(
      `${url}/api${path}`,
      body ? { method: 'POST', headers, body: JSON.stringify(body) } : { headers },
    );
    cookie ||= response.headers.getSetCookie()[0].split(';')[0];
    const answer = await response.json();
    return response.ok ? answer : Promise.reject({ status: response.status, ...answer });
  }
  await call('/auth/login', { username, password });
  return call;
}
const admin = await login('admin', 'open sesame 1');
const onlineMachine = (call) =>
  until(async () => (await call('/machines')).items.find(({ online }) => online));

const repoUrl = join(root, 'repo');
mkdirSync(join(repoUrl, 'site'), { recursive: true });
writeFileSync(join(repoUrl, 'site/index.html'), 'Front page');
execFileSync(
  'sh',
  ['-c', 'git init -q && git add . && git -c user.name=A -c user.email=a@b.test commit -qm First'],
  {
    cwd: repoUrl,
    env: bareEnv(root),
  },
);

const anaId = (await admin('/users', { username: ' Ana ', displayName: ' Ana ', password: 'her password' }))
  .id;
const ana = await login('ａｎａ', 'her password');
const machineId = (await onlineMachine(admin)).id;
const bot = await admin('/bots', { name: ' Helper ', machineId, agent: 'codex', allowlist: [' touch  a '] });
const group = await admin('/groups', {
  name: 'Team',
  memberIds: [anaId],
  botIds: [bot.id],
  repoUrl: ` ${repoUrl}\r\n`,
});

const send = (text, id = group.id) => ana(`/groups/${id}/messages`, { clientId: randomUUID(), text });
const ask = async (line) => (await send(`@Helper ${line}`)).runIds[0];
const runWhen = (id, matches) => until(() => ana(`/runs/${id}`).then((run) => matches(run) && run));
const ended = (id) => runWhen(id, ({ status }) => /completed|failed|interrupted/.test(status));
const changes = async (id) => (await ana(`/runs/${id}/changes`)).items.map(({ path }) => path);

test('a message as people type it is answered once, listed, paged and found', async () => {
  const message = { clientId: 'first try', text: '　＠helper  hello\r\nthe 最后 line \r\n' };
  const { id, runIds } = await ana(`/groups/${group.id}/messages`, message);
  expect(await ana(`/groups/${group.id}/messages`, message)).toEqual({ id, runIds });
  expect(await ended(runIds[0])).toMatchObject({
    status: 'completed',
    reply: 'the 最后 line',
    approvals: [],
  });
  expect((await ana(`/groups/${group.id}/runs`)).items).toMatchObject([
    { id: runIds[0], status: 'completed' },
  ]);

  const { items } = await ana(`/groups/${group.id}/messages?before=&limit=`);
  expect(items.slice(-2)).toMatchObject([{ id }, { text: 'the 最后 line' }]);
  expect((await ana(`/groups/${group.id}/messages?before=${items.at(-1).id}&limit=1`)).items).toMatchObject([
    { id },
  ]);
  expect((await ana(`/search?q=${encodeURIComponent(' ＨＥＬＬＯ 最后 ')}`)).items).toMatchObject([{ id }]);
});

test('edits and allowed commands run unasked and show as changes, also from an agent that does not wait', async () => {
  for (const line of ['hasty at-once.txt', 'edit site/index.html', 'run touch a', 'hasty at-once-too.txt']) {
    const runId = await ask(line);
    expect(await ended(runId)).toMatchObject({ status: 'completed', approvals: [] });
    expect(await changes(runId)).toEqual([line.split(' ').at(-1)]);
  }
});

test.each([
  ['deny', 'chose 0', []],
  ['allow', 'chose 2', ['b']],
])(
  "only the owner can %s a command, and the agent gets its own option's id",
  async (decision, reply, changed) => {
    const runId = await ask('run touch b');
    const [{ id, status }] = (await runWhen(runId, ({ approvals }) => approvals[0])).approvals;
    expect(status).toBe('pending');
    await expect(ana(`/approvals/${id}/decision`, { decision })).rejects.toMatchObject({
      status: 403,
      error: { code: 'forbidden', message: expect.any(String) },
    });
    await admin(`/approvals/${id}/decision`, { decision });
    expect(await ended(runId)).toMatchObject({ status: 'completed', reply });
    expect(await changes(runId)).toEqual(changed);
  },
);

test('a stop keeps the text, and the next turn works although the agent cannot resume', async () => {
  const runId = await ask('wait');
  await runWhen(runId, ({ reply }) => reply);
  await ana(`/runs/${runId}/stop`, {});
  expect(await ended(runId)).toMatchObject({ status: 'interrupted', reply: 'waiting' });
  expect((await ended(await ask('again'))).reply).toBe('@Helper again');
});

test('a preview is listed, and its link lets one browser in', async () => {
  await ended(await ask('serve site'));
  const [preview] = (await ana(`/groups/${group.id}/previews`)).items;
  expect(preview.title).toBe('Site');
  const link = new URL((await ana(`/previews/${preview.id}/open`, {})).url);
  // A browser takes *.localhost for loopback, and not every resolver does.
  const visit = ({ host, port, pathname, search }, cookie = '') =>
    new Promise((resolve) =>
      get({ host: '127.0.0.1', port, path: pathname + search, headers: { host, cookie } }, resolve),
    );
  const { headers } = (await visit(link)).resume();
  const page = await visit(new URL(headers.location, link), headers['set-cookie'][0].split(';')[0]);
  expect(await text(page)).toContain('edited');
  expect((await visit(link)).resume().headers['set-cookie']).toBeUndefined();
});

test('a teammate connects a machine, whose agent refuses the built-in MCP server and still answers', async () => {
  const { code } = await ana('/machines/codes', {});
  expect((await start('second', ['connect', `${url}/`, ` ${code.toLowerCase()}\r\n`]).exited).code).toBe(0);
  start('second', ['daemon'], '--strict');
  const { id } = await ana('/bots', {
    name: '小助手',
    machineId: (await onlineMachine(ana)).id,
    agent: 'claude',
  });
  const own = await ana('/groups', { name: 'Mine', botIds: [id] });
  expect((await ended((await send('请@小助手看看', own.id)).runIds[0])).reply).toBe('请@小助手看看');
  await expect(admin(`/groups/${own.id}/messages`)).rejects.toMatchObject({ status: 404 });
});

test('the server describes itself, and refuses a page of another origin', async () => {
  expect((await fetch(`${url}/api/health`)).status).toBe(200);
  expect((await ana('/openapi.json')).paths).toHaveProperty(['/api/search']);
  const headers = { origin: 'https://elsewhere.test' };
  expect((await fetch(`${url}/api/auth/login`, { method: 'POST', headers })).status).toBe(403);
});
