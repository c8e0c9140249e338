import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gonggong, isAlive, startProxy, Team, until } from '@gonggong/testkit';
import { afterAll, expect, test } from 'vitest';

const team = await Team.start();
const proxy = await startProxy(() => [Number(new URL(team.url).port)]);
afterAll(() => team.stop().finally(proxy.close));
const { admin } = team;
const machine = await team.addMachine(admin, {}, proxy.url);

const counted = (count) => Array.from({ length: count }, (_, n) => `${n + 1} `).join('');
const replySoFar = async (runId) => (await admin.api('GET /api/runs/:runId', { runId })).reply;
const botIsOnline = async (botId) =>
  (await admin.api('GET /api/bots')).items.find(({ id }) => id === botId).online;

test('a server killed mid-stream gets the reply whole, and also a run that ended while it was down', async () => {
  const [streaming, ending] = [await team.addBot(machine), await team.addBot(machine)];
  const gate = join(team.folder(), 'gate');
  const long = await admin.start(streaming.groupId, `@Bot ::count 300 5 ::await ${gate} ::say end`);
  const short = await admin.start(
    ending.groupId,
    `@Bot ::say Begun. ::await ${gate} ::raw " Over." ::mark ${gate}.done once`,
  );
  await until(async () => (await replySoFar(long)) && (await replySoFar(short)));

  await team.server.kill('SIGKILL');
  writeFileSync(gate, '');
  await until(() => existsSync(`${gate}.done`));
  await team.startServer();

  expect(await admin.run(long)).toMatchObject({ status: 'completed', reply: `${counted(300)}end` });
  expect(await admin.run(short)).toMatchObject({ status: 'completed', reply: 'Begun. Over.' });
  expect(readFileSync(`${gate}.done`, 'utf8')).toBe('once\n');
  const { items } = await admin.api('GET /api/groups/:groupId/messages', { groupId: ending.groupId });
  expect(items.map(({ author }) => author.kind)).toEqual(['user', 'bot']);
  await expect.poll(() => readdirSync(join(machine.home, 'spool'))).toEqual([]);
});

test('a stop made while the machine is cut off is honoured when it returns', async () => {
  const { groupId } = await team.addBot(machine);
  const runId = await admin.start(groupId, '@Bot ::say Working ::sleep 600000');
  await until(() => replySoFar(runId));

  const unblock = proxy.block();
  await team.server.kill('SIGKILL');
  await team.startServer();
  await admin.api('POST /api/runs/:runId/stop', { runId });
  unblock();

  expect(await admin.run(runId)).toMatchObject({
    status: 'interrupted',
    end: { reason: 'stopped' },
    reply: 'Working',
  });
  expect((await admin.turn(groupId, '@Bot ::say Free again')).reply).toBe('Free again');
});

test('a start that is lost on the way is sent again, and runs once', async () => {
  const { groupId } = await team.addBot(machine);
  const marks = join(team.folder(), 'marks');
  proxy.stall();
  const runId = await admin.start(groupId, `@Bot ::mark ${marks} prompted ::say Here`);
  proxy.cut();
  expect((await admin.run(runId)).reply).toBe('Here');
  expect(readFileSync(marks, 'utf8')).toBe('prompted\n');
});

test('a killed daemon leaves its run interrupted with its text, reaps what was left, and works again', async () => {
  const { groupId, botId } = await team.addBot(machine);
  const runId = await admin.start(groupId, '@Bot ::orphan ::sleep 600000');
  const text = await until(() => replySoFar(runId));
  const orphan = Number(text.match(/\d+/)[0]);

  await machine.daemon.kill('SIGKILL');
  await until(async () => !(await botIsOnline(botId)));
  const next = await admin.start(groupId, '@Bot ::say Back');
  expect((await admin.run(next, 'offline_wait')).wait).toEqual({ reason: 'machine_offline', place: 1 });
  expect(isAlive(orphan)).toBe(true);
  await machine.start();

  expect(isAlive(orphan)).toBe(false);
  expect(await admin.run(runId)).toMatchObject({
    status: 'interrupted',
    end: { reason: 'daemon_restarted' },
    reply: text,
  });
  expect((await admin.run(next)).reply).toBe('Back');
});

test('a second daemon on the same home is refused', async () => {
  const { code, stderr } = await machine.cli('daemon');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^gonggong: Another daemon is running on .*\n$/)]);
});

test('a second server on the same data folder is refused, and a busy port is named', async () => {
  const { port } = new URL(team.url);
  const [sameFolder, samePort] = await Promise.all([
    gonggong(['server', '--port', '0', '--data', team.dataDir], machine.env).exited,
    gonggong(['server', '--port', port, '--data', team.folder()], machine.env).exited,
  ]);
  expect(sameFolder).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`using the data folder ${team.dataDir}`),
  });
  expect(samePort).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Port ${port} on 127.0.0.1 is in use`),
  });
});
