import type { IncomingMessage } from 'node:http';
import { fastifyCookie } from '@fastify/cookie';
import { clip, Problem } from '@gonggong/protocol';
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
    secure: origin.startsWith('https:'),
    expires: new Date(expiresAt),
  });
  tx.afterCommit(() => reply.header('set-cookie', cookie));
}

export async function signOut(tx: Tx, sessionId: string) {
  const row = await tx.db
    .deleteFrom('sessions')
    .where('id', '=', sessionId)
    .returning('userId')
    .executeTakeFirst();
  if (row) tx.publish(topics.user(row.userId), { t: 'signed-out', sessionId });
}

export async function findUser(db: Db, request: IncomingMessage): Promise<SignedInUser | undefined> {
  const secret = fastifyCookie.parse(request.headers.cookie ?? '')[SESSION_COOKIE];
  if (!secret) return undefined;
  const sessionId = hashSecret(secret);
  const row = await db
    .selectFrom('sessions')
    .innerJoin('users', 'users.id', 'sessions.userId')
    .selectAll('users')
    .where('sessions.id', '=', sessionId)
    .executeTakeFirst();
  return row?.deactivatedAt === null ? { ...toUser(row), sessionId } : undefined;
}

export async function requireUser(db: Db, request: IncomingMessage): Promise<SignedInUser> {
  const user = await findUser(db, request);
  if (!user) throw new Problem('unauthorized', 'Sign in first');
  return user;
}
