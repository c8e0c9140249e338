import { createHash } from 'node:crypto';
import { copyFile, open, rename, rm } from 'node:fs/promises';
import { clip, messageOf, Problem, type Upgrade } from '@gonggong/protocol';
import * as z from 'zod';
import type { Home } from '../home/home.ts';
import type { Dialer } from '../link/dialer.ts';
import { outputOf } from '../system/programs.ts';
import { saveChecked } from './download.ts';

const FAILURE_FILE = 'failed-upgrade.json';
const DOWNLOAD_TIMEOUT_MS = 3 * 60_000;
const PROBE_TIMEOUT_MS = 60_000;

export const UPGRADE_BY_HAND =
  'This daemon came from npm or a checkout. Install the version that the server has in the same way, or paste a new command from Machines in the web app';

/** Through one buffer: a stream would leave the whole file as garbage, and glibc keeps what that took. */
export async function sha256Of(file: string) {
  const hash = createHash('sha256');
  const buffer = Buffer.allocUnsafe(64 * 1024);
  const handle = await open(file);
  try {
    for (;;) {
      const { bytesRead } = await handle.read({ buffer });
      if (bytesRead === 0) return hash.digest('hex');
      hash.update(buffer.subarray(0, bytesRead));
    }
  } finally {
    await handle.close();
  }
}

/** Remembered, so that automatic upgrades do not try one bad file for ever. */
export const readFailure = (home: Home) =>
  home.read(FAILURE_FILE, z.object({ sha256: z.string(), cause: z.string() }));

async function probe(home: Home, file: string) {
  const env = { ...process.env, GONGGONG_HOME: home.dir };
  await outputOf(process.execPath, [file, 'probe'], { env, timeout: PROBE_TIMEOUT_MS }).catch((error) => {
    const said = /^(?:gonggong|\w*Error): (.*)/m.exec(error.stderr ?? '')?.[1];
    const cause = said ?? `it ended with ${error.signal ?? error.code}`;
    throw new Problem(
      'unavailable',
      `The new daemon cannot connect, so the old one stays: ${clip(cause, 300)}`,
    );
  });
}

/** Replaces `file` in one step, once the download has its checksum and has reached the server. The old one is kept. */
export async function replaceDaemon(home: Home, dialer: Dialer, file: string, { path, sha256 }: Upgrade) {
  const next = `${file}.${process.pid}.mjs`;
  try {
    const response = await dialer.request({ path, signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
    await saveChecked(response, { file: next, sha256, what: 'the daemon' });
    await probe(home, next).catch(async (error) => {
      await home.write(FAILURE_FILE, { sha256, cause: messageOf(error) });
      throw error;
    });
    await copyFile(file, `${file}.previous`);
    await rename(next, file);
    await rm(home.path(FAILURE_FILE), { force: true });
  } finally {
    await rm(next, { force: true });
  }
}

export async function rollBackDaemon(home: Home, file: string, cause: string) {
  await home.write(FAILURE_FILE, { sha256: await sha256Of(file), cause });
  await rename(`${file}.previous`, file);
}
