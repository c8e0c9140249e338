import type { AddressInfo } from 'node:net';
import { Problem } from '@gonggong/protocol';
import type { FastifyInstance } from 'fastify';

/** After a restart every browser and machine dials at once. Node's default of 511 would make most wait for TCP to retry. */
const BACKLOG = 4096;

/** Listens, and returns the port. A failure names the address and the fix. */
export async function listen(app: FastifyInstance, host: string, port: number): Promise<number> {
  try {
    await app.listen({ host, port, backlog: BACKLOG });
    return (app.server.address() as AddressInfo).port;
  } catch (error) {
    const causes: Record<string, string> = {
      EADDRINUSE: `Port ${port} on ${host} is in use; stop what holds it, or choose another with --port`,
      EACCES: `Port ${port} needs more rights; choose one above 1023 with --port`,
      EADDRNOTAVAIL: `${host} is not an address of this machine`,
      ENOTFOUND: `The host name ${host} does not resolve`,
    };
    const cause = causes[(error as NodeJS.ErrnoException).code ?? ''];
    throw cause ? new Problem('conflict', cause) : error;
  }
}
