import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { realpathSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Problem } from '@gonggong/protocol';
import type { Home } from './home.ts';

export const homeId = (home: Home) =>
  createHash('sha256').update(realpathSync(home.dir)).digest('hex').slice(0, 24);

function addressOf(home: Home) {
  const name = `gonggong-${homeId(home)}`;
  if (process.platform === 'win32') return `\\\\.\\pipe\\${name}`;
  // A socket's path holds about 100 bytes.
  const inHome = home.path('daemon.sock');
  return Buffer.byteLength(inHome) < 100 ? inHome : join(tmpdir(), `${name}.sock`);
}

export function isDaemonRunning(home: Home): Promise<boolean> {
  const probe = connect(addressOf(home));
  return once(probe, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => probe.destroy());
}

/** The lock is a listening socket, so it ends with the process however that ends. Returns the way to release it. */
export async function lockHome(home: Home): Promise<() => void> {
  if (await isDaemonRunning(home)) throw new Problem('conflict', `Another daemon is running on ${home.dir}`);
  if (process.platform !== 'win32') rmSync(addressOf(home), { force: true });
  const server = createServer((socket) => socket.destroy()).listen(addressOf(home));
  await once(server, 'listening');
  return () => void server.close();
}
