import { createHash, randomBytes, X509Certificate } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { clip, type MachineInfo, NAME_MAX_CHARS, Problem } from '@gonggong/protocol';
import * as z from 'zod';
import type { Home } from '../home/home.ts';
import { claimedAuthority, createDialer, type ServerAddress, Unreachable } from './dialer.ts';

const FILE = 'binding.json';
/** Outlives a binding, so that binding again restores the machine's Bots. */
const KEY_FILE = 'machine.json';

const Binding = z.object({
  url: z.url(),
  token: z.string(),
  machineId: z.string(),
  ca: z.string().optional(),
  insecureHttp: z.boolean().optional(),
});
export type Binding = z.infer<typeof Binding>;

export const readBinding = (home: Home) => home.read(FILE, Binding);
export const writeBinding = (home: Home, binding: Binding) => home.write(FILE, binding);
export const forgetBinding = (home: Home) => rm(home.path(FILE), { force: true });

export async function requireBinding(home: Home) {
  const binding = await readBinding(home);
  if (binding) return binding;
  throw new Problem(
    'unauthorized',
    'This machine is not bound. Paste the command from Machines in the web app, or run: gonggong connect <server-url> <code>',
  );
}

export const machineInfo = (): MachineInfo => ({
  name: clip(hostname(), NAME_MAX_CHARS) || 'machine',
  os: process.platform,
  arch: process.arch,
  node: process.versions.node,
});

/** Takes an address as people type it: without a scheme, or as the URL of any page of the app. */
export function serverOrigin(typed: string) {
  const text = typed.normalize('NFKC').trim();
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (!url?.protocol.startsWith('http'))
    throw new Problem('invalid_input', `Not an http or https URL: ${typed}`);
  return url.origin;
}

/** The server's CA, if its SHA-256 fingerprint is `pin`. */
export async function pinnedAuthority(url: string, pin: string) {
  const wanted = pin.replace(/[\s:]/g, '').toLowerCase();
  if (!/^[\da-f]{64}$/.test(wanted) || !url.startsWith('https:'))
    throw new Problem('invalid_input', '--pin takes a SHA-256 fingerprint, and goes with an https URL');
  const pem = await claimedAuthority(url);
  const cert = pem.startsWith('-----BEGIN CERTIFICATE') ? new X509Certificate(pem) : undefined;
  if (cert && createHash('sha256').update(cert.raw).digest('hex') === wanted) return cert.toString();
  throw new Problem(
    'forbidden',
    `${url} does not have the pinned CA, so it is not the server that made this command`,
  );
}

async function machineKey(home: Home) {
  const kept = await home.read(KEY_FILE, z.object({ key: z.string() }));
  if (kept) return kept.key;
  const key = randomBytes(24).toString('base64url');
  await home.write(KEY_FILE, { key });
  return key;
}

export async function bindMachine(home: Home, server: ServerAddress, code: string) {
  const input = { code, machineKey: await machineKey(home), machine: machineInfo() };
  const { machineId, token, owner } = await createDialer(server)
    .api('POST /api/daemon/bind', input)
    .catch((error) => {
      if (!(error instanceof Unreachable && error.aboutCertificate) || server.ca) throw error;
      throw new Problem(
        'unavailable',
        `${error.message}. Use the whole command from the web app, which has --pin, or name the CA in NODE_EXTRA_CA_CERTS`,
      );
    });
  await writeBinding(home, { ...server, token, machineId });
  return { machineId, owner };
}
