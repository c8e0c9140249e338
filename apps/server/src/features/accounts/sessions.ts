import type { IncomingMessage } from 'node:http';
import { fastifyCookie } from '@fastify/cookie';
import { clip, Problem, USER_HEADER } from '@gonggong/protocol';
import type { FastifyReply } from 'fastify';
import type { Db } from '../../platform/db/database.ts';
import { setDeadline } from '../../platform/deadlines.ts';
import type { SignedInUser } from '../../platform/feature.ts';
import { hashSecret, newSecret } from '../../platform/ids.ts';
import type { Tx } from '../../platform/store.ts';
import { topics } from '../../platform/topics.ts';
import { toUser } from './users.ts';

export const SESSION_COOKIE = 'gonggong_session';
const SESSION_TTL_MS = 90 * 24 * 3_600_000;
const COOKIES_TRIED = 8;

export async function signIn(tx: Tx, userId: string, reply: FastifyReply, origin: string) {
  const secret = newSecret();
  const id = hashSecret(secret);
  const expiresAt = tx.now + SESSION_TTL_MS;
  const userAgent = clip(reply.request.headers['user-agent'] ?? '', 300);
  await tx.db
    .insertInto('sessions')
    .values({ id, userId, userAgent, createdAt: tx.now, expiresAt })
    .execute();
  await setDeadline(tx, 'session', id, expiresAt);
  const cookie = fastifyCookie.serialize(SESSION_COOKIE, secret, {
    path: '/',
    httpOnly: true,
    sameSite: 'lax',
    priority: 'high',
    secure: origin.startsWith('https:'),
    expires: new Date(expiresAt),
  });
  tx.afterCommit(() => reply.header('set-cookie', cookie).header(USER_HEADER, userId));
}

export async function signOut(tx: Tx, sessionId: string) {
  const row = await tx.db
    .deleteFrom('sessions')
    .where('id', '=', sessionId)
    .returning('userId')
    .executeTakeFirst();
  if (row) tx.publish(topics.user(row.userId), { t: 'signed-out', sessionId });
}

/**
 * Browsers share cookies across ports and subdomains, so a preview's script can add a sign-in cookie
 * of its own. The web app therefore names the user that it expects, from storage that only its origin
 * has, and no other cookie counts. Without that, the last one does: an added one has a longer path.
 */
export async function findUser(db: Db, { headers }: IncomingMessage): Promise<SignedInUser | undefined> {
  const pairs = headers.cookie?.split(';').filter((pair) => pair.includes(SESSION_COOKIE)) ?? [];
  const secrets = pairs.flatMap((pair) => fastifyCookie.parse(pair.trim())[SESSION_COOKIE] || []);
  for (const sessionId of secrets.slice(-COOKIES_TRIED).reverse().map(hashSecret)) {
    const row = await db
      .selectFrom('sessions')
      .innerJoin('users', 'users.id', 'sessions.userId')
      .selectAll('users')
      .where('sessions.id', '=', sessionId)
      .executeTakeFirst();
    if (row?.deactivatedAt === null && (headers[USER_HEADER] ?? row.id) === row.id)
      return { ...toUser(row), sessionId };
  }
  return undefined;
}

export async function requireUser(db: Db, request: IncomingMessage): Promise<SignedInUser> {
  const user = await findUser(db, request);
  if (!user) throw new Problem('unauthorized', 'Sign in first');
  return user;
}
