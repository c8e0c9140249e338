import { X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { createSecureContext, rootCertificates } from 'node:tls';
import { messageOf, Problem } from '@gonggong/protocol';
import type { KeyPair } from './authority.ts';

const RENEW_BEFORE_MS = 30 * 24 * 3_600_000;

export interface Identity extends KeyPair {
  /** The root of the chain, where it is none that machines trust already. The join command pins it. */
  authority?: string;
}

const certificatesIn = (pem: string): string[] =>
  pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];

export const covers = (cert: X509Certificate, name: string) =>
  Boolean(isIP(name) ? cert.checkIP(name) : cert.checkHost(name.replace(/^\*/, 'any')));

/** An admin's own files. */
export async function readGivenIdentity(certFile: string, keyFile: string): Promise<Identity> {
  try {
    const [cert, key] = await Promise.all([readFile(certFile, 'utf8'), readFile(keyFile, 'utf8')]);
    const last = certificatesIn(cert).at(-1);
    if (!last) throw new Error('there is no PEM certificate in it');
    createSecureContext({ cert, key });
    const root = new X509Certificate(last);
    const bare = (pem: string) => pem.replace(/\s/g, '');
    const isPrivate = root.verify(root.publicKey) && !rootCertificates.map(bare).includes(bare(last));
    return { cert, key, authority: isPrivate ? root.toString() : undefined };
  } catch (error) {
    throw new Problem('invalid_input', `Cannot use ${certFile} with the key ${keyFile}: ${messageOf(error)}`);
  }
}

/** A key and its certificate share one file, so that a crash cannot part them. */
async function keptIn(file: string, usable: (pair: KeyPair) => boolean, make: () => Promise<KeyPair>) {
  if (existsSync(file)) {
    const key = await readFile(file, 'utf8');
    const [cert] = certificatesIn(key);
    if (!cert) throw new Problem('invalid_input', `${file} holds no certificate; restore it from a backup`);
    if (usable({ cert, key })) return { cert, key };
  }
  const pair = await make();
  await writeFile(`${file}.partial`, pair.key + pair.cert, { mode: 0o600, flush: true });
  await rename(`${file}.partial`, file);
  return pair;
}

/**
 * A certificate for `names` from the server's own CA. The CA is made once. The certificate is kept
 * while it serves, because a browser remembers its user's exception by certificate.
 */
export async function ownIdentity(dir: string, names: string[], now = Date.now()): Promise<Identity> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const authority = await keptIn(
    join(dir, 'ca.pem'),
    () => true,
    async () => (await import('./authority.ts')).createAuthority(now),
  );
  const root = new X509Certificate(authority.cert);
  const serves = (pair: KeyPair) => {
    const cert = new X509Certificate(pair.cert);
    return (
      cert.verify(root.publicKey) &&
      Date.parse(cert.validTo) - now > RENEW_BEFORE_MS &&
      names.every((name) => covers(cert, name))
    );
  };
  const { cert, key } = await keptIn(join(dir, 'server.pem'), serves, async () =>
    (await import('./authority.ts')).issueCertificate(authority, names, now),
  );
  return { cert: new X509Certificate(cert).toString(), key, authority: root.toString() };
}
