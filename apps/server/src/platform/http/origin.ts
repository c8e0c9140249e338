import type { IncomingMessage } from 'node:http';
import { Problem } from '@gonggong/protocol';

/** Refuses what a page of another origin makes a browser send. Other clients send neither header. */
export function requireSameOrigin({ headers }: IncomingMessage, publicOrigin: string) {
  const { origin } = headers;
  const foreign = origin
    ? origin !== publicOrigin && URL.parse(origin)?.host !== (headers.host ?? headers[':authority'])
    : /^(same|cross)-site$/.test(headers['sec-fetch-site'] ?? '') && headers['sec-fetch-dest'] !== 'document';
  if (foreign) throw new Problem('cross_origin', 'Requests from another origin are refused');
}
