import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';

/** Everything that is served under one origin other than the app's. */
export interface Site {
  request(request: IncomingMessage, response: ServerResponse): void;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
}

export const hostOf = ({ headers }: IncomingMessage) =>
  String(headers.host ?? headers[':authority'] ?? '').toLowerCase();

/** Gives a request to its site, where it has one. The app then never sees it, whatever its path. */
export function divertSites(server: Server, claims: ((request: IncomingMessage) => Site | undefined)[]) {
  for (const event of ['request', 'upgrade'] as const) {
    const listeners = server.listeners(event);
    server.removeAllListeners(event).on(event, (...args: [IncomingMessage, ...unknown[]]) => {
      const site = claims.map((claim) => claim(args[0])).find(Boolean);
      for (const listener of site ? [site[event]] : listeners) Reflect.apply(listener, site ?? server, args);
    });
  }
}
