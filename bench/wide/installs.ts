// The commands that fetch and install something, and the desktop app.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, cpSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { CLI, type Env, listenLocally, npmEnv, startProcess, type TestProcess } from '@gonggong/testkit';
import { succeed } from './commands.ts';
import type { Measure, Stage } from './stage.ts';

/** The tests have no types of their own. */
const gui: {
  nodeForWebview(folder: string): string;
  startSession(
    home: string,
  ): Promise<{ env: Env; start(...command: string[]): TestProcess; stop(): Promise<void> }>;
} = await import(new URL('../../e2e/gui/desktop-session.ts', import.meta.url).href);

/** Offers the Node that is running, in the layout of nodejs.org/dist. */
function nodeMirror(dir: string) {
  const name = `node-${process.version}-${process.platform}-${process.arch}`;
  cpSync(process.execPath, join(dir, name, 'bin/node'), { dereference: true });
  execFileSync('tar', ['-czf', 'node.tar.gz', name], { cwd: dir });
  const archive = readFileSync(join(dir, 'node.tar.gz'));
  const sums = `${createHash('sha256').update(archive).digest('hex')}  ${name}.tar.gz\n`;
  const index = JSON.stringify([{ version: process.version, lts: 'Name' }]);
  return createServer(({ url = '' }, response) =>
    response.end(url.endsWith('.json') ? index : url.endsWith('.txt') ? sums : archive),
  );
}

export async function measureInstalls({ team, scene }: Stage, measure: Measure) {
  const { daemon, home, env } = await team.pasteMachine(scene.member);
  await daemon.kill();
  const run = (...args: string[]) => startProcess(join(home, 'bin/gonggong'), args, env);

  appendFileSync(join(home, 'bin/gonggong.mjs'), '// Another build\n');
  await measure(
    'gonggong upgrade, to a new daemon',
    1,
    async () => void (await run('upgrade').printed(/Upgraded/)),
  );

  const mirror = nodeMirror(team.folder('mirror'));
  try {
    await succeed(run('tools', 'mirror', '--node', await listenLocally(mirror)).exited);
    await measure('gonggong tools install node', 1, () => succeed(run('tools', 'install', 'node').exited));
  } finally {
    mirror.close();
  }

  const desk = team.folder('desk');
  const session = await gui.startSession(desk);
  try {
    Object.assign(session.env, npmEnv(), { GONGGONG_HOME: join(desk, 'gonggong') });
    const node = gui.nodeForWebview(desk);
    for (const name of ['gonggong desktop, installing its window', 'gonggong desktop']) {
      await measure(name, 1, async () => {
        const start = performance.now();
        const app = session.start(node, CLI, 'desktop', team.url);
        await app.printed(/The app is running/);
        const ms = performance.now() - start;
        await app.kill();
        return { ms };
      });
    }
  } finally {
    await session.stop();
  }
}
