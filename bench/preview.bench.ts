// Previews through a real server and daemon, against OpenSSH's `ssh -R` on loopback in the same run.
//
// The machine's side of each crosses one simulated uplink (preview/link.js: 40 ms, 20 Mbit/s, no loss), and the
// viewer sits beside the server. Our link has no TLS here, while ssh encrypts. The app (preview/app.ts) is on a warm
// Vite dev server, and then built for production. Contenders take turns, and each figure is a median.
//
//   browser-cold          Chromium with an empty cache, until the app has rendered; against `ssh -R -C`
//   replay-*              the same requests and headers on six connections, with nothing executed
//   *-cold                nothing in our server's cache either: each trial has a cookie of its own, which keys it
//   *-second-viewer       an empty browser, after someone else has loaded the page
//   *.vs-ssh-http2        against `ssh -R -C` behind an HTTP/2 proxy, which lifts the limit of six
//   latency-under-load    a 1 KB request during one download; against `ssh -R`. Loopback's socket buffers are
//                         larger than a real path's, so ssh queues up to its whole 2 MB window here
//   requests              1 KB with no ETag, 32 connections, no slow link; against `ssh -R`
//   slow-download         growth of resident memory while 1 GB goes to a reader that is slower than the source
//
// A `vs` figure above 1 is in our favour. GONGGONG_BENCH_PARTS=pages,load,loopback runs only some,
// and GONGGONG_BENCH_TRIALS sets the number of trials.
import { execSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  bareEnv,
  exposeService,
  freePort,
  sampleSite,
  Team,
  type TestMachine,
  Visitor,
} from '@gonggong/testkit';
import { type Browser, chromium } from '@playwright/test';
import { findChromium } from '../tools/testkit/src/chromium.ts';
import { cpuSeconds, type Figure, figure, median } from './measure.ts';
import { benchmarkApp } from './preview/app.ts';
import { Peers } from './preview/peers.ts';
import { type Kept, type Route, readGraph, replay } from './preview/replay.ts';
import { requestRate, slowDownload, underLoad } from './preview/traffic.ts';

const TRIALS = Number(process.env.GONGGONG_BENCH_TRIALS ?? 3);

interface Rig {
  team: Team;
  peers: Peers;
  /** The machine and the sshd that are reached across the slow link. */
  far: { machine: TestMachine; sshd: number };
  sshd: number;
}

async function serve(team: Team, machine: TestMachine, command: (port: number) => string) {
  const { groupId } = await team.addBot(machine, { tier: 'full' });
  const port = await freePort();
  const previewId = await exposeService(team.admin, groupId, { name: 'web', command: command(port), port });
  /** A new viewer. Those with the same `audience` share the server's cache. */
  async function viewer(audience = randomUUID()): Promise<Route> {
    const { origin, cookie } = await Visitor.of(team.admin, previewId);
    return { origin, cookie: `${cookie}; audience=${audience}` };
  }
  return { port, viewer };
}

/** Samples by row and contender. */
class Results {
  private readonly rows = new Map<string, Record<string, number[]>>();

  add(row: string, contender: string, value: number) {
    const samples = this.rows.get(row) ?? {};
    this.rows.set(row, { ...samples, [contender]: [...(samples[contender] ?? []), value] });
  }

  figures(unit: 'ms' | 'requests/s'): Figure[] {
    return [...this.rows].flatMap(([row, { ours = [], ...others }]) => [
      figure(`preview.${row}`, median(ours), unit),
      ...Object.entries(others).flatMap(([peer, samples]) => [
        figure(`preview.${row}.${peer}`, median(samples), unit),
        figure(
          `preview.${row}.vs-${peer}`,
          (median(samples) / median(ours)) ** (unit === 'ms' ? 1 : -1),
          'x',
        ),
      ]),
    ]);
  }
}

async function inBrowser(browser: Browser, { origin, cookie }: Route) {
  const context = await browser.newContext({ ignoreHTTPSErrors: true });
  const pairs = cookie?.split('; ').map((pair) => pair.split('=')) ?? [];
  await context.addCookies(pairs.map(([name = '', value = '']) => ({ name, value, url: origin })));
  const page = await context.newPage();
  // The page's own clock leaves out the time that it takes to drive the browser.
  await page.addInitScript(
    `window.rendered = new Promise((resolve) => new MutationObserver(() => document.getElementById('ready') && resolve(performance.now())).observe(document, { childList: true, subtree: true }))`,
  );
  await page.goto(origin, { timeout: 120_000 });
  await page.waitForSelector('#ready', { timeout: 120_000 });
  const ms = Number(await page.evaluate('window.rendered'));
  await context.close();
  return ms;
}

async function pages({ team, peers, far }: Rig): Promise<Figure[]> {
  const app = await benchmarkApp();
  const browser = await chromium.launch({ executablePath: findChromium() });
  const results = new Results();
  const sizes: Figure[] = [];
  try {
    for (const prefix of ['', 'production.']) {
      if (prefix) execSync(app.vite('build'), { env: bareEnv(team.dir), stdio: 'ignore' });
      const { port, viewer } = await serve(team, far.machine, (port) =>
        app.vite(`${prefix && 'preview'} --host 127.0.0.1 --port ${port}`),
      );
      const direct = { origin: `http://127.0.0.1:${port}` };
      await inBrowser(browser, direct);
      const { graph, bytes } = await readGraph(direct.origin);
      sizes.push(
        figure(`preview.${prefix}app.requests`, graph.size, 'requests'),
        figure(`preview.${prefix}app.size`, bytes / 2 ** 20, 'MiB'),
      );
      const ssh = { origin: await peers.forward(far.sshd, port, '-C') };
      const http2 = await peers.behindHttp2(ssh.origin);
      await replay(await viewer(), graph);

      for (let trial = 0; trial < TRIALS; trial++) {
        const audience = randomUUID();
        for (const [contender, route] of Object.entries({
          ours: await viewer(audience),
          ssh,
          'ssh-http2': http2,
        })) {
          const kept: Kept = new Map();
          const isOurs = contender === 'ours';
          const cold = await replay(route, graph, kept);
          results.add(`${prefix}replay-cold`, contender, cold);
          results.add(`${prefix}replay-reload`, contender, await replay(route, graph, kept));
          // ssh keeps nothing, so each of its viewers has a cold load.
          results.add(
            `${prefix}replay-second-viewer`,
            contender,
            isOurs ? await replay(await viewer(audience), graph) : cold,
          );
          results.add(
            `${prefix}browser-cold`,
            contender,
            await inBrowser(browser, isOurs ? await viewer() : route),
          );
        }
        results.add(`${prefix}browser-cold`, 'no-link', await inBrowser(browser, direct));
      }
    }
  } finally {
    await browser.close();
    app.remove();
  }
  return [...sizes, ...results.figures('ms')];
}

async function load({ team, peers, far }: Rig): Promise<Figure[]> {
  const { port, viewer } = await serve(team, far.machine, sampleSite);
  const routes = { ours: await viewer(), ssh: { origin: await peers.forward(far.sshd, port) } };
  const results = new Results();
  const shares: Figure[] = [];
  for (const [row, downloads] of Object.entries({
    'latency-under-load': 1,
    'latency-under-4-downloads': 4,
  })) {
    for (const [contender, route] of Object.entries(routes)) {
      const { ms, used } = await underLoad(route, downloads);
      results.add(row, contender, ms);
      if (contender === 'ours') shares.push(figure(`preview.${row}.link-used`, used * 100, '%'));
    }
  }
  return [...results.figures('ms'), ...shares];
}

async function loopback({ team, peers, sshd }: Rig): Promise<Figure[]> {
  const machine = await team.addMachine();
  const { port, viewer } = await serve(team, machine, sampleSite);
  const routes = { ours: await viewer(), ssh: { origin: await peers.forward(sshd, port) } };
  const pids = [team.server.pid, machine.daemon.pid];
  const results = new Results();
  for (const route of Object.values(routes)) await requestRate(route, 5000);
  const before = pids.map((pid) => cpuSeconds(pid));
  let requests = 0;
  for (let trial = 0; trial < TRIALS; trial++) {
    for (const [contender, route] of Object.entries(routes)) {
      const rate = await requestRate(route, 2000);
      results.add('requests', contender, rate);
      if (contender === 'ours') requests += rate * 2;
    }
  }
  const cpu = pids.map((pid, n) => ((cpuSeconds(pid) - (before[n] ?? 0)) * 1e6) / requests);
  const growth = await slowDownload(routes.ours, pids);
  return [
    ...results.figures('requests/s'),
    ...['server', 'daemon'].flatMap((name, n) => [
      figure(`preview.requests.${name}-cpu`, cpu[n] ?? Number.NaN, 'µs'),
      figure(`preview.slow-download.${name}-growth`, growth[n] ?? Number.NaN, 'MB'),
    ]),
  ];
}

export async function run(): Promise<Figure[]> {
  const team = await Team.start();
  const peers = new Peers(team.folder('peers'));
  try {
    const sshd = await peers.sshd();
    const [server, farSshd = 0] = await peers.link(Number(new URL(team.url).port), sshd);
    const machine = await team.addMachine(team.admin, {}, `http://127.0.0.1:${server}`);
    const figures: Figure[] = [];
    for (const part of [loopback, load, pages]) {
      if (process.env.GONGGONG_BENCH_PARTS?.includes(part.name) === false) continue;
      figures.push(...(await part({ team, peers, sshd, far: { machine, sshd: farSshd } })));
    }
    return figures;
  } finally {
    await peers.stop();
    await team.stop();
  }
}
