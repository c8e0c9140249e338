import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { bareEnv, startProcess, type TestProcess, until } from '@gonggong/testkit';
import { need, startDesktop } from './programs.ts';

const GLIBC_NEEDED = 39;

/** A Node that can load the webview: this one, or on an older system a copy of it that runs on conda-forge's glibc. */
export function nodeForWebview(folder: string) {
  if (Number(process.report.getReport().header.glibcVersionRuntime.split('.')[1]) >= GLIBC_NEEDED)
    return process.execPath;
  const prefix = join(process.env.GONGGONG_CI_TOOLS ?? join(homedir(), '.cache/gonggong-ci'), 'glibc');
  const libraries = join(prefix, 'x86_64-conda-linux-gnu/sysroot/lib64');
  if (!existsSync(libraries))
    throw new Error(
      `The webview needs glibc 2.39. Install it with: CONDA_OVERRIDE_GLIBC=2.39 micromamba create -y -p ${prefix} -c conda-forge sysroot_linux-64=2.39`,
    );
  const node = join(folder, 'node');
  copyFileSync(process.execPath, node);
  execFileSync(need('patchelf'), ['--set-interpreter', join(libraries, 'ld-linux-x86-64.so.2'), node]);
  execFileSync(need('patchelf'), [
    '--force-rpath',
    '--set-rpath',
    `${libraries}:/usr/lib/x86_64-linux-gnu`,
    node,
  ]);
  return node;
}

/** A desktop with a session bus, a tray in its top right corner and a notification service. */
export async function startSession(home: string) {
  const { DISPLAY, stop } = await startDesktop(bareEnv(home));
  const started: TestProcess[] = [];
  const env = { ...bareEnv(home), DISPLAY, NO_AT_BRIDGE: '1', GTK_USE_PORTAL: '0' };
  const start = (program: string, ...args: string[]) => {
    started.unshift(startProcess(program, args, env));
    return started[0];
  };
  const run = async (program: string, ...args: string[]) =>
    (await startProcess(program, args, env).exited).stdout.trim();
  const xdotool = (...args: string[]) => run(need('xdotool'), ...args);

  const bus = start(need('dbus-daemon', 'dbus-x11'), '--session', '--nofork', '--print-address');
  [env.DBUS_SESSION_BUS_ADDRESS] = await bus.printed(/^unix:.*(?=\n)/m);
  start(need('trayer'), ...'--edge top --align right --widthtype pixel --width 32 --height 32'.split(' '));
  const dunst = start(need('stdbuf', 'coreutils'), '-oL', need('dunst'), '-print');
  const visible = async (...search: string[]) =>
    (await xdotool('search', '--onlyvisible', ...search)).split('\n').filter(Boolean);

  return {
    env,
    start,
    xdotool,
    visible,
    output: () => started.map(({ output }) => output()).join('\n'),
    notified: dunst.printed,
    dunstctl: (...args: string[]) => run(need('dunstctl', 'dunst'), ...args),
    screenshot: (path: string) => run(need('import', 'imagemagick'), '-window', 'root', path),
    /** How many pixels of the screen have this colour. */
    async pixelsOf(colour: string) {
      const histogram = await run(
        need('import', 'imagemagick'),
        '-window',
        'root',
        '-depth',
        '8',
        '-format',
        '%c',
        'histogram:info:-',
      );
      return Number(new RegExp(`(\\d+):.*${colour}`, 'i').exec(histogram)?.[1] ?? 0);
    },
    async openTrayMenu() {
      const before = await visible('--name', '');
      await xdotool('mousemove', '1424', '16', 'click', '1');
      await until(
        async () => (await visible('--name', '')).some((id) => !before.includes(id)),
        'the tray menu',
      );
    },
    async stop() {
      for (const process of started) await process.kill();
      await stop();
    },
  };
}
