import { existsSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, Problem } from '@gonggong/protocol';
import { extract } from 'tar';
import { withAssembled } from '../assemble.ts';
import type { ServerConfig } from '../platform/config.ts';
import { DATABASE_FILE, lockDataFolder } from '../platform/db/sqlite.ts';
import { flushFile, timestamp } from '../platform/db/sqlite-copy.ts';
import {
  checksums,
  FORMAT,
  MANIFEST_FILE,
  Manifest,
  PARTS,
  type Report,
  startsLikeBackup,
} from './archive.ts';

const DATABASE_FILES = [DATABASE_FILE, `${DATABASE_FILE}-wal`, `${DATABASE_FILE}-shm`];

/** Unpacks a backup, and compares every file with the manifest. */
async function unpack(file: string, stage: string, report: Report): Promise<Manifest> {
  const damaged = (cause: string) =>
    new Problem('invalid_input', `${file} is damaged (${cause}); nothing was restored`);
  let json: { format?: unknown };
  try {
    extract({
      file,
      cwd: stage,
      sync: true,
      strict: true,
      preserveOwner: false,
      maxReadSize: 256 * 1024,
      filter: (_path, entry) => 'type' in entry && entry.type === 'File',
      onReadEntry: ({ path }) => report(`Unpacking ${path}`),
    });
    json = JSON.parse(await readFile(join(stage, MANIFEST_FILE), 'utf8'));
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ENOSPC' ? error : damaged(messageOf(error));
  }
  if (Number(json?.format) > FORMAT)
    throw new Problem('conflict', `${file} was written by a newer version; upgrade, then restore it`);
  const { data: manifest } = Manifest.safeParse(json);
  if (!manifest?.files[DATABASE_FILE]) throw damaged('its list of files is unreadable');
  const found = await checksums(stage, report);
  const wrong = Object.keys({ ...manifest.files, ...found }).find(
    (path) => found[path] !== manifest.files[path],
  );
  if (wrong) throw damaged(`${wrong} ${found[wrong] ? 'has been altered' : 'is missing'}`);
  for (const path of Object.keys(found)) flushFile(join(stage, path));
  return manifest;
}

async function moveAll(names: string[], from: string, to: string) {
  for (const name of new Set(names))
    if (existsSync(join(from, name))) await rename(join(from, name), join(to, name));
}

/**
 * Fills a data folder from a backup. Nothing in the folder is touched until the whole backup has been
 * checked and opened. With `force`, an installation that is there is moved aside, never deleted.
 */
export async function restore(
  { dataDir, version, force }: Pick<ServerConfig, 'dataDir' | 'version'> & { force?: boolean },
  file: string,
  report: Report,
) {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new Problem('not_found', `There is no file ${file}`);
  if (!(await startsLikeBackup(file)))
    throw new Problem('invalid_input', `${file} is not a Gonggong Space backup, or is damaged`);
  const isOccupied = () => PARTS.some((name) => existsSync(join(dataDir, name)));
  function requireRoom() {
    if (force || !isOccupied()) return;
    throw new Problem(
      'conflict',
      `${dataDir} already holds an installation; choose an empty folder, or add --force to move it aside`,
    );
  }
  requireRoom();

  const created = await mkdir(dataDir, { recursive: true, mode: 0o700 });
  // Inside the data folder, which may be a volume of its own: a rename cannot cross file systems.
  const stage = await mkdtemp(join(dataDir, '.restore-'));
  let manifest: Manifest;
  try {
    manifest = await unpack(file, stage, report);
    await withAssembled({ dataDir: stage, version }, async () => {});
  } catch (error) {
    await rm(created ?? stage, { recursive: true, force: true });
    throw error;
  }

  let lock: { close(): void } | undefined;
  try {
    lock = lockDataFolder(dataDir);
    requireRoom();
    const aside = isOccupied() ? join(dataDir, `replaced-${timestamp()}`) : undefined;
    if (aside) await mkdir(aside, { mode: 0o700 });
    // The database leaves first and comes last, so that it is never beside another's files.
    if (aside) await moveAll([...DATABASE_FILES, ...PARTS], dataDir, aside);
    await moveAll([...PARTS, ...DATABASE_FILES], stage, dataDir);
    return { createdAt: manifest.createdAt, aside };
  } finally {
    lock?.close();
    await rm(stage, { recursive: true, force: true });
  }
}
