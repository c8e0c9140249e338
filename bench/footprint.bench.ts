// What the programs cost when they do nothing. Memory is the resident size of a real server and of real daemons
// (the one from a package, and the one file that a server hands out, as the pasted line starts it and through its
// `gonggong` launcher), taken once they have been idle for 20 s: first after starting, then after one turn.
// `--help` is the median wall time of 9 runs, beside that of an empty Node.
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, startProcess, Team, type TestMachine } from '@gonggong/testkit';
import { Home } from '../apps/daemon/src/home/home.ts';
import { writeLauncher } from '../apps/daemon/src/home/launcher.ts';
import { cpuSeconds, type Figure, figure, median, memoryMb, time } from './measure.ts';

const IDLE_S = 20;
const ONE_FILE = join(dirname(CLI), 'gonggong-daemon.mjs');

async function restart(machine: TestMachine, program: string) {
  await machine.daemon.kill();
  machine.daemon = startProcess(program, ['daemon'], machine.env);
  await machine.daemon.printed(/is online/);
}

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = [];
  const starts = {
    'node with nothing to run': ['-e', ''],
    'gonggong --help': [CLI, '--help'],
    'gonggong --help, one file': [ONE_FILE, '--help'],
  };
  for (const [name, args] of Object.entries(starts))
    figures.push(
      figure(name, median(await time(9, () => execFileSync(process.execPath, args, { env: {} }))), 'ms'),
    );

  const team = await Team.start();
  try {
    const machines = [await team.addMachine(), await team.pasteMachine(), await team.addMachine()] as const;
    const [installed, joined, launched] = machines;
    await restart(launched, await writeLauncher(new Home(launched.home), ONE_FILE));
    const pids = Object.entries({
      server: team.server.pid,
      daemon: installed.daemon.pid,
      'one-file daemon': launched.daemon.pid,
      'one-file daemon, as joined': joined.daemon.pid,
    });

    const before = cpuSeconds(installed.daemon.pid);
    await sleep(IDLE_S * 1000);
    for (const [name, pid] of pids) figures.push(figure(`idle ${name}`, memoryMb(pid), 'MB'));
    figures.push(
      figure('idle daemon, processor', ((cpuSeconds(installed.daemon.pid) - before) / IDLE_S) * 100, '%'),
    );

    for (const machine of machines)
      await team.admin.turn(
        (await team.addBot(machine, { name: machine.id })).groupId,
        `@${machine.id} ::say Hello`,
      );
    await sleep(IDLE_S * 1000);
    for (const [name, pid] of pids) figures.push(figure(`idle ${name}, after a turn`, memoryMb(pid), 'MB'));
    return figures;
  } finally {
    await team.stop();
  }
}
