import { isIP } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { isExposed, isLoopback, Problem } from '@gonggong/protocol';
import type { ServerConfig } from '../config.ts';

type Listening = Pick<
  ServerConfig,
  'host' | 'publicUrl' | 'previewDomain' | 'tls' | 'tlsCert' | 'tlsKey' | 'insecureHttp'
>;

export const isEveryAddress = (host: string) => host === '0.0.0.0' || host === '::';
export const inUrl = (host: string) => (isIP(host) === 6 ? `[${host}]` : host);

/** IPv4 only: temporary IPv6 addresses change daily. Bridges of containers come last. */
export const networkAddresses = () =>
  Object.entries(networkInterfaces())
    .toSorted(([a], [b]) => Number(isBridge(a)) - Number(isBridge(b)))
    .flatMap(([, entries = []]) => entries)
    .flatMap(({ family, internal, address }) => (family === 'IPv4' && !internal ? address : []));

const isBridge = (name: string) => /^(docker|br-|bridge|veth|virbr|vmnet|vEthernet)/.test(name);

/** Beyond loopback the answer is yes, unless the admin has said otherwise in so many words. */
export function usesTls({ host, publicUrl, tls, tlsCert, tlsKey, insecureHttp }: Listening): boolean {
  const refuse = (message: string) => new Problem('invalid_input', message);
  if (!tlsCert !== !tlsKey) throw refuse('Give --tls-cert and --tls-key together');
  if ((tls || tlsCert) && insecureHttp) throw refuse('--insecure-http cannot go with --tls or --tls-cert');
  const secure = Boolean(tls || tlsCert) || (!isLoopback(host) && !insecureHttp);
  if (publicUrl?.startsWith('http:') && (secure || (isExposed(publicUrl) && !insecureHttp))) {
    throw refuse(`${publicUrl} would carry passwords unencrypted; use https, or add --insecure-http`);
  }
  return secure;
}

/** Every name by which people and machines may reach the server, and previews under each. */
export function namesOf({ host, publicUrl, previewDomain }: Listening): string[] {
  const chosen = [
    ...(isEveryAddress(host) ? [hostname(), ...networkAddresses()] : [host]),
    ...(previewDomain ? [previewDomain] : []),
    ...(publicUrl ? [new URL(publicUrl).hostname.replace(/^\[|\]$/g, '')] : []),
  ].filter((name) => isIP(name) || /^[a-z\d][a-z\d.-]*$/i.test(name));
  const wildcards = chosen.flatMap((name) => (isIP(name) || !name.includes('.') ? [] : `*.${name}`));
  return [...new Set(['localhost', '127.0.0.1', ...chosen, ...wildcards])];
}

/** A server with a public address that it does not serve itself is behind a proxy, by default one on this machine. */
export function trustedProxies(config: Listening & Pick<ServerConfig, 'trustProxy'>): string[] | false {
  return config.trustProxy ?? (config.publicUrl && !usesTls(config) ? ['127.0.0.1', '::1'] : false);
}
