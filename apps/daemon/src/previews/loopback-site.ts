import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Source } from './upstream.ts';

/** What it throws is answered with 404. */
export type Serve = (request: IncomingMessage, response: ServerResponse) => Promise<unknown>;

async function listen(serve: Serve) {
  const server = createServer(async (request, response) => {
    // Any web page can reach a loopback port, but only under a name of its own.
    if (request.headers.host !== `localhost:${request.socket.localPort}`)
      return response.writeHead(403).end();
    try {
      await serve(request, response);
    } catch {
      if (response.headersSent) response.destroy();
      else response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found\n');
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** A preview that the daemon serves itself. Its code loads, and its port opens, at the first visit. */
export function loopbackSite(load: () => Promise<Serve>): Source {
  let server: ReturnType<typeof listen> | undefined;
  return {
    async locate() {
      server ??= load().then(listen);
      return { port: ((await server).address() as AddressInfo).port, hosts: ['127.0.0.1'] };
    },
    close: () => void server?.then((open) => open.close().closeAllConnections()),
  };
}
