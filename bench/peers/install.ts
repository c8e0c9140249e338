import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Installs a peer into the temp folder, once, and returns that folder. Peers are never our dependencies. */
export function installPeer(name: string, version: string): string {
  const folder = join(tmpdir(), `gonggong-peer-${name.replace(/\W/g, '-')}-${version}`);
  if (existsSync(folder)) return folder;
  const partial = mkdtempSync(`${folder}-`);
  writeFileSync(join(partial, 'package.json'), '{}');
  execFileSync('npm', ['install', '--ignore-scripts', '--loglevel=error', `${name}@${version}`], {
    cwd: partial,
    stdio: ['ignore', 2, 2],
  });
  renameSync(partial, folder);
  return folder;
}
