import { createReadStream, statSync, watchFile } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Check, DaemonStatus } from '@gonggong/protocol';
import { type Command, InvalidArgumentError } from 'commander';
import { JSON_FLAG, type JsonFlag, plain, print, table } from '../output.ts';
import { examples, version } from '../program.ts';
import { loadDaemon } from './daemon.ts';

export const describeUpgrade = ({ state, offered, failure }: DaemonStatus['upgrade']) =>
  failure ??
  {
    current: 'up to date',
    available: `the server has another build (${offered}); run: gonggong upgrade`,
    manual: `the server has ${offered}; install that as you installed this one`,
    waiting: `restarts as ${offered} once it is idle`,
  }[state];

async function status(flags: JsonFlag) {
  const { askDaemon, openHome, readBinding, serviceState } = await loadDaemon();
  const home = openHome();
  const [binding, daemon] = await Promise.all([readBinding(home), askDaemon(home, 'status')]);
  const service = serviceState(home).installed;
  const state = {
    home: home.dir,
    server: binding?.url ?? null,
    machineId: binding?.machineId ?? null,
    service,
    daemon: daemon ?? null,
  };
  const link = daemon?.online ? 'online' : 'not connected; run: gonggong doctor';
  print(flags, state, () =>
    table([
      ['Server', binding?.url ?? 'not bound'],
      ['Daemon', daemon ? `${link} (process ${daemon.pid}, runs: ${daemon.runs})` : 'not running'],
      ['Version', daemon ? `${daemon.version}, ${describeUpgrade(daemon.upgrade)}` : version],
      ['Service', service ? 'installed' : 'not installed'],
      ['Home', home.dir],
    ]),
  );
  if (!daemon?.online) process.exitCode = 1;
}

const checkRows = ({ status, name, message, fix }: Check) => [
  [status === 'ok' ? 'ok' : status.toUpperCase(), name, message],
  ...(fix ? [['', '', `→ ${fix}`]] : []),
];

/** A running daemon checks itself, since its environment is the one that counts. */
async function doctor(flags: JsonFlag) {
  const { askDaemon, examineStopped, openHome } = await loadDaemon();
  const home = openHome();
  const items = (await askDaemon(home, 'doctor')) ?? (await examineStopped(home, process.env, version));
  const ok = items.every((item) => item.status !== 'fail');
  print(flags, { ok, items }, () => table(items.flatMap(checkRows)));
  if (!ok) process.exitCode = 1;
}

function parseCount(value: string) {
  if (!/^\s*[1-9]\d*\s*$/.test(value)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(value);
}

/** Polls, because the file may not exist yet and is replaced when it rotates. */
function follow(file: string) {
  let offset = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  watchFile(file, { interval: 300 }, (now, before) => {
    if (now.ino !== before.ino) offset = 0;
    if (now.size <= offset) return;
    createReadStream(file, { start: offset, end: now.size - 1, encoding: 'utf8' })
      .on('data', (text) => process.stdout.write(plain(String(text))))
      .on('error', () => {});
    offset = now.size;
  });
}

async function logs(flags: JsonFlag & { lines: number; follow?: true; export?: string }) {
  const { logFile, openHome, readLog } = await loadDaemon();
  const home = openHome();
  if (flags.export) {
    await writeFile(flags.export, await readLog(home));
    return console.log(`Wrote ${flags.export}. Keys and tokens are masked; paths and names are not.`);
  }
  const text = (await readLog(home, flags.lines)).trimEnd();
  print(flags, { items: text ? text.split('\n') : [] }, () => text || 'The log is empty.');
  if (flags.follow) follow(logFile(home));
}

export function healthCommands(program: Command) {
  program
    .command('status')
    .description('show the daemon; exits with 0 only if it is online')
    .option(...JSON_FLAG)
    .action(status);

  program
    .command('doctor')
    .description('find out why a Bot is silent, and how to mend it')
    .option(...JSON_FLAG)
    .action(doctor);

  program
    .command('logs')
    .description("show the daemon's log")
    .option('-n, --lines <n>', 'how many lines', parseCount, 100)
    .option('-f, --follow', 'go on printing new lines')
    .option('--export <file>', 'write the whole log to a file, for a bug report')
    .option(...JSON_FLAG)
    .addHelpText(
      'after',
      examples({ 'Watch it': 'logs -f', 'For a bug report': 'logs --export gonggong.log' }),
    )
    .action(logs);

  program
    .command('network')
    .description('measure latency and speed to the server')
    .option(...JSON_FLAG)
    .action(async (flags: JsonFlag) => {
      const { createDialer, measureNetwork, openHome, requireBinding } = await loadDaemon();
      const figures = await measureNetwork(createDialer(await requireBinding(openHome())));
      print(
        flags,
        figures,
        ({ latencyMs, downMbps, upMbps }) =>
          `${latencyMs} ms a round trip, ${downMbps} Mbit/s down, ${upMbps} Mbit/s up`,
      );
    });
}
