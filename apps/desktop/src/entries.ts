import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Home, homeId, shellWord, writeLauncher, xml } from '@gonggong/daemon';
import { ICON } from './icon.ts';
import { APP_NAME } from './text.ts';

interface EntrySpec {
  /** Each home has entries of its own. */
  id: string;
  /** The home's `gonggong` command. */
  launcher: string;
  icon: string;
  userHome: string;
  env: NodeJS.ProcessEnv;
}

/** The files of one entry. `path` is the one file, or the folder that holds them all. */
interface Entry {
  path: string;
  files: Record<string, string>;
}
type Entries = Record<'launcher' | 'login', Entry>;

const single = (path: string, content: string): Entry => ({ path, files: { [path]: content } });

function freedesktop({ id, launcher, icon, userHome, env }: EntrySpec): Entries {
  const value = (text: string) => text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
  const program = value(`"${launcher.replace(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}"`);
  // Launchers check that the program exists before they undo the escapes, so it is an argument of the shell.
  const entry = (folder: string, args: string) =>
    single(
      join(folder, `${id}.desktop`),
      `[Desktop Entry]
Type=Application
Name=${APP_NAME}
Comment=Team chat with coding agents
Comment[zh_CN]=带编程 Bot 的团队聊天
Exec=/bin/sh ${program} ${args}
Icon=${value(icon)}
Categories=Network;Chat;
`,
    );
  return {
    launcher: entry(join(env.XDG_DATA_HOME || join(userHome, '.local', 'share'), 'applications'), 'desktop'),
    login: entry(join(env.XDG_CONFIG_HOME || join(userHome, '.config'), 'autostart'), 'desktop --hidden'),
  };
}

function macos({ id, launcher, userHome }: EntrySpec): Entries {
  const label = `space.gonggong.${id}`;
  const bundle = join(userHome, 'Applications', `${APP_NAME}.app`);
  const string = (text: string) => `<string>${xml(text)}</string>`;
  const plist = (fields: Record<string, string>) =>
    `<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0"><dict>\n${Object.entries(fields)
      .map(([key, field]) => `  <key>${key}</key>${field}\n`)
      .join('')}</dict></plist>\n`;
  return {
    launcher: {
      path: bundle,
      files: {
        [join(bundle, 'Contents', 'MacOS', 'gonggong')]: `#!/bin/sh\nexec ${shellWord(launcher)} desktop\n`,
        [join(bundle, 'Contents', 'Info.plist')]: plist({
          CFBundleName: string(APP_NAME),
          CFBundleIdentifier: string(label),
          CFBundleExecutable: string('gonggong'),
          CFBundlePackageType: string('APPL'),
        }),
      },
    },
    login: single(
      join(userHome, 'Library', 'LaunchAgents', `${label}.plist`),
      plist({
        Label: string(label),
        ProgramArguments: `<array>${[launcher, 'desktop', '--hidden'].map(string).join('')}</array>`,
        RunAtLoad: '<true/>',
        AbandonProcessGroup: '<true/>',
      }),
    ),
  };
}

function windows({ id, launcher, userHome, env }: EntrySpec): Entries {
  const programs = join(
    env.APPDATA || join(userHome, 'AppData', 'Roaming'),
    'Microsoft',
    'Windows',
    'Start Menu',
    'Programs',
  );
  // conhost keeps a console window from staying open.
  const script = (args: string) =>
    `@echo off\r\nchcp 65001 >nul\r\nstart "" conhost.exe --headless cmd.exe /d /c call "${launcher.replaceAll('%', '%%')}" ${args}\r\n`;
  return {
    launcher: single(join(programs, `${APP_NAME}.cmd`), script('desktop')),
    login: single(join(programs, 'Startup', `${id}.cmd`), script('desktop --hidden')),
  };
}

export const entriesFor = (platform: NodeJS.Platform, spec: EntrySpec) =>
  (platform === 'darwin' ? macos : platform === 'win32' ? windows : freedesktop)(spec);

/** The app's entry in the system's launcher, and the one that starts it at login. */
export async function systemEntries(home: Home, script: string) {
  const icon = join(home.folder('desktop'), 'icon.png');
  await writeFile(icon, ICON);
  const entries = entriesFor(process.platform, {
    id: `gonggong-desktop-${homeId(home).slice(0, 8)}`,
    launcher: await writeLauncher(home, script),
    icon,
    userHome: homedir(),
    env: process.env,
  });
  return {
    icon,
    has: (kind: keyof Entries) => existsSync(entries[kind].path),
    async set(kind: keyof Entries, isWanted: boolean) {
      if (!isWanted) return rm(entries[kind].path, { recursive: true, force: true });
      for (const [path, content] of Object.entries(entries[kind].files)) {
        await mkdir(dirname(path), { recursive: true });
        await writeFile(path, content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
      }
    },
  };
}
export type SystemEntries = Awaited<ReturnType<typeof systemEntries>>;
