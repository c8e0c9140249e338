import { existsSync, rmdirSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import type { Command } from 'commander';
import { interrupted } from '../program.ts';
import { bind, type ConnectFlags, withConnectInput } from './connect.ts';
import { loadDaemon, runDaemon } from './daemon.ts';

/** Makes `gonggong` a command where the user has a folder for their own. Another `gonggong` is left alone. */
function linkIntoPath(launcher: string) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const own = [join(homedir(), '.local', 'bin'), join(homedir(), 'bin')].find((dir) => folders.includes(dir));
  if (!own || process.platform === 'win32' || folders.some((dir) => existsSync(join(dir, 'gonggong'))))
    return false;
  try {
    symlinkSync(launcher, join(own, 'gonggong'));
    return true;
  } catch {
    return false;
  }
}

/** What the pasted line runs once it has fetched and checked `file`, which is this program. */
export function joinCommand(program: Command, file: string) {
  withConnectInput(program.command('join'))
    .description('install this file as the daemon, bind this machine, and run')
    .action(async (serverUrl: string, code: string, flags: ConnectFlags) => {
      const { installDaemon, openHome, shellWord, writeLauncher } = await loadDaemon();
      const home = openHome();
      let ownFile: string;
      try {
        await bind(home, serverUrl, code, { ...flags, run: true });
        ownFile = await installDaemon(home, file);
      } finally {
        if (/^gonggong-\w{6}$/.test(basename(dirname(file))) && basename(file) === 'gonggong.mjs') {
          rmSync(file);
          rmdirSync(dirname(file));
        }
      }
      const launcher = await writeLauncher(home, ownFile);
      const quoted = process.platform === 'win32' ? `"${launcher}"` : shellWord(launcher);
      const command = linkIntoPath(launcher) ? 'gonggong' : quoted;
      console.log(`To start it again later:      ${command} daemon`);
      console.log(`To start it at every login:   ${command} service install`);
      await runDaemon(home, interrupted(), { ownFile });
    });
}
