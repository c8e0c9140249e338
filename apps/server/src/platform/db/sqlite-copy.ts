import { closeSync, fsyncSync, mkdirSync, openSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, Problem } from '@gonggong/protocol';
import { DATABASE_FILE } from './sqlite.ts';
import { openSqliteFile } from './sqlite-file.ts';

const COPIES_KEPT = 2;

/** The time, in a form that sorts and that every file system takes as a name. */
export const timestamp = () => new Date().toISOString().replace(/[:.]/g, '-');

export function flushFile(path: string) {
  const file = openSync(path, 'r+');
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** Writes the database as it was at one moment. A server that is using it goes on undisturbed. */
export function copyDatabase(dataDir: string, to: string) {
  const file = openSqliteFile(join(dataDir, DATABASE_FILE));
  try {
    file.exec(`PRAGMA busy_timeout = 5000; VACUUM INTO '${to.replaceAll("'", "''")}'`);
  } finally {
    file.close();
  }
  flushFile(to);
}

/** Keeps the database as the previous version left it. Returns the copy's path. */
export function copyBeforeUpgrade(dataDir: string): string {
  const folder = join(dataDir, 'before-upgrade');
  const [partial, copy] = [join(folder, 'partial'), join(folder, `${timestamp()}.db`)];
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    rmSync(partial, { force: true });
    copyDatabase(dataDir, partial);
    renameSync(partial, copy);
  } catch (error) {
    rmSync(partial, { force: true });
    throw new Problem(
      'unavailable',
      `Nothing was upgraded: cannot copy the database to ${folder}: ${messageOf(error)}`,
    );
  }
  const copies = readdirSync(folder).filter((name) => /^\d{4}-.*Z\.db$/.test(name));
  for (const name of copies.sort().slice(0, -COPIES_KEPT)) rmSync(join(folder, name));
  return copy;
}
