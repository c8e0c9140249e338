import { hash, randomBytes, randomUUID } from 'node:crypto';

let lastTick = 0;

/** Ids sort by creation: exactly on one node, and to the millisecond across nodes. */
export function newId(): string {
  lastTick = Math.max(lastTick + 1, Date.now() * 1000);
  return lastTick.toString(36).padStart(11, '0') + randomUUID().slice(-10);
}

export const newSecret = () => randomBytes(32).toString('base64url');

/** How a random secret is stored. Passwords need `hashPassword` instead. */
export const hashSecret = (secret: string) => hash('sha256', secret);
