import { generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:http';
import { listenLocally } from './ports.ts';

/** The oidc-provider library on loopback. Whoever is in `signedIn` passes its login page without being asked. */
export async function startIdentityProvider() {
  const { default: Provider } = await import('oidc-provider');
  const server = createServer();
  const issuer = (await listenLocally(server)).replace('127.0.0.1', 'localhost');
  const client = { client_id: 'gonggong', client_secret: 'not a real secret +/' };
  const state = { signedIn: { sub: '' } as { sub: string; [claim: string]: unknown } };

  function admit(appUrl: string) {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const provider = new Provider(issuer, {
      clients: [{ ...client, redirect_uris: [`${appUrl}/api/auth/oidc/callback`] }],
      jwks: { keys: [privateKey.export({ format: 'jwk' })] },
      cookies: { keys: ['not a real key'] },
      claims: { email: ['email', 'email_verified'], profile: ['name', 'preferred_username'] },
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_context, accountId) => ({ accountId, claims: () => state.signedIn }),
    });
    const serve = provider.callback();
    server.on('request', async (request, response) => {
      if (!request.url?.startsWith('/interaction/')) return void serve(request, response);
      const accountId = state.signedIn.sub;
      const grant = new provider.Grant({ accountId, clientId: client.client_id });
      grant.addOIDCScope('openid email profile');
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      await provider.interactionFinished(request, response, result);
    });
  }

  /** Follows the provider's redirects with a fresh cookie jar. Returns the path in the app that the last leads to. */
  async function visit(start: string) {
    const jar = new Map<string | undefined, string>();
    let url = new URL(start);
    while (url.origin === issuer) {
      const response = await fetch(url, {
        redirect: 'manual',
        headers: { cookie: [...jar.values()].join('; ') },
      });
      for (const [pair = ''] of response.headers.getSetCookie().map((cookie) => cookie.split(';')))
        jar.set(pair.split('=')[0], pair);
      const location = response.headers.get('location');
      if (!location) throw new Error(await response.text());
      url = new URL(location, url);
    }
    return url.pathname + url.search;
  }

  return {
    state,
    visit,
    /** For the server. */
    env: {
      GONGGONG_OIDC_ISSUER: issuer,
      GONGGONG_OIDC_CLIENT_ID: client.client_id,
      GONGGONG_OIDC_CLIENT_SECRET: client.client_secret,
      GONGGONG_OIDC_NAME: 'Example SSO',
      GONGGONG_OIDC_DOMAINS: 'Example.com',
    },
    /** Registers the server at this address as the provider's client. */
    admit,
    close: () => server.close().closeAllConnections(),
  };
}
