import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';

/** Starts a program that outlives this one, and its terminal. */
export async function startDetached([program = '', ...args]: readonly string[], env = process.env) {
  const child = spawn(program, args, { cwd: homedir(), env, detached: true, stdio: 'ignore' });
  child.unref();
  await once(child, 'spawn');
}

export const isWebAddress = (url = '') => /^https?:$/.test(URL.parse(url)?.protocol ?? '');

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32.exe', 'url.dll,FileProtocolHandler'],
};

/** Any other scheme could start a program, so only a web address is opened. */
export async function openInBrowser(url = '') {
  if (isWebAddress(url))
    await startDetached([...(OPENERS[process.platform] ?? ['xdg-open']), new URL(url).href]);
}
