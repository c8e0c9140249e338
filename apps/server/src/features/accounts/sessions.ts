import type { IncomingMessage } from 'node:http';
import { fastifyCookie } from '@fastify/cookie';
import { clip, Problem, USER_HEADER } from '@gonggong/protocol';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Db, Tables } from '../../platform/db/database.ts';
import { setDeadline } from '../../platform/deadlines.ts';
import type { SignedInUser } from '../../platform/feature.ts';
import { hashSecret, newSecret } from '../../platform/ids.ts';
import type { Tx } from '../../platform/store.ts';
import { topics } from '../../platform/topics.ts';
import { toUser } from './users.ts';

export const SESSION_COOKIE = 'gonggong_session';
export const TOKEN_PREFIX = 'ggt_';
const SESSION_TTL_MS = 90 * 24 * 3_600_000;
const COOKIES_TRIED = 8;

export async function createSession(
  tx: Tx,
  secret: string,
  { headers, ip }: FastifyRequest,
  session: Pick<Tables['sessions'], 'userId' | 'tokenName' | 'expiresAt'>,
) {
  const id = hashSecret(secret);
  const from = { userAgent: clip(headers['user-agent'] ?? '', 300), address: clip(ip ?? '', 100) };
  await tx.db
    .insertInto('sessions')
    .values({ id, ...session, ...from, createdAt: tx.now })
    .execute();
  await setDeadline(tx, 'session', id, session.expiresAt);
  return id;
}

export async function signIn(tx: Tx, userId: string, reply: FastifyReply, origin: string) {
  const secret = newSecret();
  const expiresAt = tx.now + SESSION_TTL_MS;
  await createSession(tx, secret, reply.request, { userId, tokenName: null, expiresAt });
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
  const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  // Any other bearer token is for a proxy in front of the server.
  const tried = bearer?.startsWith(TOKEN_PREFIX) ? [bearer] : secrets.slice(-COOKIES_TRIED).reverse();
  for (const sessionId of tried.map(hashSecret)) {
    const row = await db
      .selectFrom('sessions')
      .innerJoin('users', 'users.id', 'sessions.userId')
      .selectAll('users')
      .select('tokenName')
      .where('sessions.id', '=', sessionId)
      .executeTakeFirst();
    if (row?.deactivatedAt === null && (headers[USER_HEADER] ?? row.id) === row.id)
      return { ...toUser(row), sessionId, byToken: row.tokenName !== null };
  }
  return undefined;
}

export async function requireUser(db: Db, request: IncomingMessage): Promise<SignedInUser> {
  const user = await findUser(db, request);
  if (!user) throw new Problem('unauthorized', 'Sign in first');
  return user;
}

/** For what would let a token's holder stay in after the token is revoked. */
export function requireBrowser(user: SignedInUser): SignedInUser {
  if (user.byToken) throw new Problem('forbidden', 'An API token cannot do this; sign in');
  return user;
}
