import { fastifyCookie } from '@fastify/cookie';
import { messageOf, Problem } from '@gonggong/protocol';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Feature, Platform } from '../../platform/feature.ts';
import { findUser, requireBrowser, requireUser, signIn } from '../accounts/sessions.ts';
import { MINUTE_MS } from '../settings/settings.ts';
import { accountFor, linkIdentity, migrations, type Outcome } from './identities.ts';
import type { Challenge, discoverProvider } from './provider.ts';

const FLOW_COOKIE = 'gonggong_oidc';
const CALLBACK_PATH = '/api/auth/oidc/callback';
const FLOW_TTL_MS = 10 * MINUTE_MS;

/** A sign-in under way. It is sealed in a cookie, so any node can finish it. */
interface Flow {
  challenge: Challenge;
  to: string;
  expiresAt: number;
  /** The sign-in whose account is to be linked. */
  sessionId?: string;
}

/** Single sign-on through one OpenID Connect provider. */
export function oidc({
  store,
  config: { oidc: settings },
  vault,
  origin,
  log,
}: Pick<Platform, 'store' | 'config' | 'vault' | 'origin' | 'log'>): Feature {
  let discovered: Awaited<ReturnType<typeof discoverProvider>> | undefined;

  /** Found on first use, so that the server starts, and passwords work, while the provider is down. */
  async function provider() {
    if (!settings) throw new Problem('not_found', 'This server has no single sign-on');
    try {
      discovered ??= await (await import('./provider.ts')).discoverProvider(settings);
      return discovered;
    } catch (error) {
      log.error({ issuer: settings.issuer, cause: messageOf(error) }, 'Cannot discover the OIDC provider');
      throw new Problem('unavailable', `${settings.name} cannot be reached; the server's log has the cause`);
    }
  }

  async function finish(
    flow: Flow | undefined,
    request: FastifyRequest,
    reply: FastifyReply,
  ): Promise<Outcome> {
    if (!flow || flow.expiresAt < Date.now()) return { failure: 'expired' };
    const answer = new URL(CALLBACK_PATH + new URL(request.url, origin()).search, origin());
    const identity = await provider()
      .then(({ finish }) => finish(answer, flow.challenge))
      .catch((error) => log.warn({ cause: messageOf(error), code: error.error }, 'A single sign-on failed'));
    if (!identity) return { failure: 'failed' };
    return store.write(async (tx): Promise<Outcome> => {
      if (flow.sessionId) {
        const user = await findUser(tx.db, request.raw);
        return user?.sessionId === flow.sessionId
          ? linkIdentity(tx, identity, user.id)
          : { failure: 'expired' };
      }
      const outcome = await accountFor(tx, identity, settings?.domains ?? []);
      if ('userId' in outcome) await signIn(tx, outcome.userId, reply, origin());
      return outcome;
    });
  }

  const flowCookie = (value: string, ms: number) =>
    fastifyCookie.serialize(FLOW_COOKIE, value, {
      path: CALLBACK_PATH,
      httpOnly: true,
      sameSite: 'lax',
      secure: origin().startsWith('https:'),
      maxAge: ms / 1000,
    });

  return {
    migrations,
    routes: {
      async 'GET /api/auth/oidc'({ request }) {
        const user = await findUser(store.read, request.raw);
        const links = store.read.selectFrom('identities').select('userId');
        const linked = !!user && !!(await links.where('userId', '=', user.id).executeTakeFirst());
        return { provider: settings?.name ?? null, linked };
      },
      async 'POST /api/auth/oidc/start'({ input: { link, to }, request, reply }) {
        const user = link ? requireBrowser(await requireUser(store.read, request.raw)) : undefined;
        const { url, challenge } = await (await provider()).begin(origin() + CALLBACK_PATH);
        const flow: Flow = { challenge, to, expiresAt: Date.now() + FLOW_TTL_MS, sessionId: user?.sessionId };
        reply.header('set-cookie', flowCookie(vault.seal(FLOW_COOKIE, flow), FLOW_TTL_MS));
        return { url };
      },
      async 'GET /api/auth/oidc/callback'({ request, reply }) {
        const sealed = fastifyCookie.parse(request.headers.cookie ?? '')[FLOW_COOKIE] ?? '';
        const flow = vault.open<Flow>(FLOW_COOKIE, sealed);
        const outcome = await finish(flow, request, reply);
        const wanted = URL.parse(flow?.to ?? '/', origin());
        const back = wanted?.origin === origin() ? wanted : new URL(origin());
        if ('failure' in outcome) back.searchParams.set('sso', outcome.failure);
        else back.searchParams.delete('sso');
        return reply.header('set-cookie', flowCookie('', 0)).redirect(back.href, 303);
      },
    },
  };
}
