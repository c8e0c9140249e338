import * as z from 'zod';
import { Id, Name, Time } from '../common.ts';
import { Bytes, type Endpoints, list, Nothing } from './endpoint.ts';

export const ApiToken = z.object({ id: Id, name: z.string(), createdAt: Time, expiresAt: Time });
export type ApiToken = z.infer<typeof ApiToken>;

/** Why a single sign-on came to nothing. The browser is sent back with it in the parameter `sso`. */
export type SsoFailure = 'expired' | 'failed' | 'unknown' | 'taken' | 'deactivated' | 'linked_elsewhere';

export const credentialEndpoints = {
  'GET /api/me/tokens': { summary: 'My API tokens', access: 'user', input: Nothing, output: list(ApiToken) },
  'POST /api/me/tokens': {
    summary: 'Make a token that acts as me, sent as `Authorization: Bearer`. It is given only this once',
    access: 'user',
    input: z.object({ name: Name, days: z.number().int().min(1).max(3650).default(90) }),
    output: ApiToken.extend({ token: z.string() }),
  },
  'DELETE /api/me/tokens/:tokenId': {
    summary: 'Revoke one of my API tokens',
    access: 'user',
    input: z.object({ tokenId: Id }),
    output: Nothing,
  },
  'GET /api/auth/oidc': {
    summary: 'The single sign-on provider, if there is one, and whether my account is linked to it',
    access: 'public',
    input: Nothing,
    output: z.object({ provider: z.string().nullable(), linked: z.boolean() }),
  },
  'POST /api/auth/oidc/start': {
    summary: 'Where to send the browser to sign in, or with `link` to link the account that is signed in',
    access: 'public',
    input: z.object({
      link: z.boolean().default(false),
      /** The path in the app to come back to. */
      to: z.string().max(1000).default('/'),
    }),
    output: z.object({ url: z.string(), flow: z.string() }),
  },
  'GET /api/auth/oidc/callback': {
    summary: "Where the provider sends the browser back to. It leads on to the web app's `/sso#answer`",
    access: 'public',
    input: Nothing,
    output: Bytes,
  },
  'POST /api/auth/oidc/finish': {
    summary: "Sign in, or link, with the `flow` that starting gave and the provider's answer",
    access: 'public',
    input: z.object({ flow: z.string().max(16_000), answer: z.string().max(16_000) }),
    /** The address in the app to go on to. */
    output: z.object({ to: z.string() }),
  },
} satisfies Endpoints;
