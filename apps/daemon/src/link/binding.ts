import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { clip, type MachineInfo, NAME_MAX_CHARS, Problem } from '@gonggong/protocol';
import { z } from 'zod';
import type { Home } from '../home/home.ts';
import { createDialer } from './dialer.ts';

const FILE = 'binding.json';

const Binding = z.object({ url: z.url(), token: z.string(), machineId: z.string(), machineKey: z.string() });
export type Binding = z.infer<typeof Binding>;

export const readBinding = (home: Home) => home.read(FILE, Binding);

export const machineInfo = (): MachineInfo => ({
  name: clip(hostname(), NAME_MAX_CHARS) || 'machine',
  os: process.platform,
  arch: process.arch,
  node: process.versions.node,
});

export async function bindMachine(home: Home, serverUrl: string, code: string) {
  const url = URL.parse(serverUrl.trim())?.origin;
  if (!url?.startsWith('http')) throw new Problem('invalid_input', `Not an http or https URL: ${serverUrl}`);
  const machineKey = (await readBinding(home))?.machineKey ?? randomBytes(24).toString('base64url');
  const { machineId, token, owner } = await createDialer({ url }).api('POST /api/daemon/bind', {
    code,
    machineKey,
    machine: machineInfo(),
  });
  await home.write(FILE, { url, token, machineId, machineKey } satisfies Binding);
  return { machineId, owner };
}
