// One node under crowds and floods, then the CPU that a message and a delta cost on 1, 2 and 3 nodes.
// The crowds are sockets in this process: browsers run the web app's own sync code, daemons only speak the protocol.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, startCluster, startEngines, Team, until } from '@gonggong/testkit';
import { follow } from '@gonggong/testkit/follower';
import type { WebSocket } from 'ws';
import { bindSimulated, many, openDaemonSocket, openWebSocket } from './crowd.ts';
import { cpuSeconds, type Figure, figure, memoryMb, percentile, time } from './measure.ts';

const PEOPLE = 40;

/** With its children, also those that have ended. */
function familyCpuSeconds(pid: number) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ').map(Number);
  return children.reduce((sum, child) => sum + cpuSeconds(child), cpuSeconds(pid, true));
}

async function addPeople(team: Team, count: number) {
  const add = async () => {
    const client = await team.addUser('Member');
    return { client, groupId: (await client.api('POST /api/groups', { name: 'Group' })).id };
  };
  const people = await many(count, add, 4);
  return (n: number) => people[n % count] as (typeof people)[number];
}
type People = Awaited<ReturnType<typeof addPeople>>;

/** A run on a simulated machine, and a way to write `count` deltas to it. */
async function simulatedRun(owner: Client, groupId: string, url: string) {
  const { machineId, token } = await bindSimulated(owner);
  const socket = await openDaemonSocket(url, token);
  const { id: botId } = await owner.api('POST /api/bots', { name: 'Bot', agent: 'claude', machineId });
  await owner.api('PUT /api/groups/:groupId/bots/:botId', { groupId, botId });
  const runId = await owner.start(groupId, '@Bot go');
  let seq = 0;
  const write = (count: number, text = 'word ') => {
    for (let n = 0; n < count; n++) {
      const event = { kind: 'text', step: 0, offset: seq * text.length, text };
      socket.send(JSON.stringify({ t: 'run.event', runId, seq: ++seq, event }));
    }
  };
  return { socket, write };
}

async function idleSockets(team: Team, person: People) {
  const sockets = await many(10_000, (n) => openWebSocket(person(n).client), 50);
  await sleep(3000);
  const memory = memoryMb(team.server.pid);
  for (const socket of sockets) socket.terminate();
  return [figure('load.idle-10000-sockets.rss', memory, 'MB')];
}

async function reconnecting(team: Team, person: People) {
  const tokens = await many(500, async (n) => (await bindSimulated(person(n).client)).token, 5);
  const browsers = await many(2000, async (n) => {
    const browser = follow(person(n).client, person(n).groupId);
    await browser.load();
    return browser;
  });
  await team.server.kill('SIGKILL');
  await team.startServer();
  const start = performance.now();
  const dialled = Promise.all(
    tokens.map((token) => until(() => openDaemonSocket(team.url, token).catch(() => undefined))),
  );
  for (const browser of browsers) browser.socket.wake();
  const ids = await many(PEOPLE, async (n) => (await person(n).client.send(person(n).groupId, 'news')).id);
  const isCurrent = (browser: (typeof browsers)[number], n: number) =>
    browser.socket.store.getState().status === 'online' &&
    browser.state().entities.message?.has(ids[n % PEOPLE] ?? '');
  const [daemons] = await Promise.all([
    dialled,
    until(() => browsers.every(isCurrent), 'every browser', 120_000),
  ]);
  const seconds = (performance.now() - start) / 1000;
  for (const socket of [...daemons, ...browsers]) socket.close();
  return [figure('load.reconnect-500-daemons-2000-browsers', seconds, 's')];
}

async function stalledBrowser(team: Team, { client, groupId }: ReturnType<People>) {
  const sendMegabytes = (megabytes: number) =>
    many(megabytes * 10, () => client.send(groupId, 'x '.repeat(50_000)), 2);
  await sendMegabytes(30);
  const { rev } = await client.api('GET /api/groups/:groupId/timeline', { groupId, limit: 1 });
  const socket = await openWebSocket(client);
  socket.pause();
  const before = memoryMb(team.server.pid);
  await sendMegabytes(40);
  const growth = memoryMb(team.server.pid) - before;
  socket.resume();
  await once(socket, 'close');
  const { events } = await client.api('GET /api/groups/:groupId/changes', { groupId, since: rev });
  if (events.length !== 400) throw new Error(`The browser caught up on ${events.length} of 400 messages`);
  return [figure('load.stalled-browser.server-growth', growth, 'MB')];
}

async function floods(team: Team, person: People) {
  const [victim, user, owner] = [person(1), person(2), person(3)];
  async function latencyDuring(flood: (going: () => boolean) => Promise<unknown>) {
    let going = true;
    const flooding = flood(() => going);
    await sleep(500);
    const samples = await time(200, () => victim.client.send(victim.groupId, 'hello'));
    going = false;
    await flooding;
    return percentile(samples, 95);
  }
  const flooder = async (going: () => boolean) => {
    while (going()) await user.client.send(user.groupId, 'flood');
  };
  const run = await simulatedRun(owner.client, owner.groupId, team.url);
  const machineFlood = async (going: () => boolean) => {
    for (; going(); await sleep(5)) if (run.socket.bufferedAmount < 1e6) run.write(500);
    run.socket.terminate();
  };
  return [
    figure('load.send.quiet.p95-ms', await latencyDuring(async () => {}), 'ms'),
    figure(
      'load.send.user-flood.p95-ms',
      await latencyDuring((going) => many(200, () => flooder(going), 200)),
      'ms',
    ),
    figure('load.send.machine-flood.p95-ms', await latencyDuring(machineFlood), 'ms'),
  ];
}

/** 20 groups of 10 browsers, spread over the nodes by the proxy. */
async function cpuByNodes(): Promise<Figure[]> {
  const engines = await startEngines();
  const figures: Figure[] = [];
  try {
    for (const size of [1, 2, 3]) {
      const { nodes, first, proxy, via, stop } = await startCluster(engines.urls, size);
      const sockets: WebSocket[] = [];
      try {
        const person = await addPeople(first, 20);
        sockets.push(...(await many(200, (n) => openWebSocket(via(person(n).client, nodes[n % size])))));
        const total = (pids: number[]) => pids.reduce((sum, pid) => sum + cpuSeconds(pid), 0);
        async function measure(what: string, count: number, work: () => Promise<unknown>) {
          await work();
          const read = () => [
            total(nodes.map(({ server }) => server.pid)),
            cpuSeconds(engines.nats.pid()) + familyCpuSeconds(engines.postgres.pid()),
          ];
          const before = read();
          await work();
          await sleep(500);
          const [inNodes = 0, inEngines = 0] = read().map(
            (seconds, n) => ((seconds - (before[n] ?? 0)) * 1e6) / count,
          );
          figures.push(
            figure(`load.${size}-nodes.${what}.nodes-cpu`, inNodes, 'µs'),
            figure(`load.${size}-nodes.${what}.engines-cpu`, inEngines, 'µs'),
          );
        }
        await measure('message', 1000, () =>
          many(
            1000,
            (n) => via(person(n).client, nodes[n % size]).send(person(n).groupId, `message ${n}`),
            6,
          ),
        );
        const runs = await many(20, (n) => simulatedRun(person(n).client, person(n).groupId, proxy.url), 1);
        sockets.push(...runs.map(({ socket }) => socket));
        await measure('delta', 20 * 200, () =>
          time(200, () => {
            for (const { write } of runs) write(1);
            return sleep(20);
          }),
        );
      } finally {
        for (const socket of sockets) socket.terminate();
        await stop();
      }
    }
    return figures;
  } finally {
    await engines.stop();
  }
}

export async function run() {
  const team = await Team.start();
  const figures: Figure[] = [];
  try {
    const person = await addPeople(team, PEOPLE);
    figures.push(...(await idleSockets(team, person)), ...(await reconnecting(team, person)));
    figures.push(...(await floods(team, person)), ...(await stalledBrowser(team, person(4))));
  } finally {
    await team.stop();
  }
  return [...figures, ...(await cpuByNodes())];
}
