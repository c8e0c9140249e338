import { EventEmitter, once } from 'node:events';
import { Problem } from '@gonggong/protocol';
import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';

const DRAIN_MS = 10_000;

export interface FinishedRequest {
  method: string;
  /** The route's pattern. The URL itself can hold a secret, so it is never recorded. */
  route: string;
  status: number;
  ms: number;
}

/** Logs each of the app's requests, and knows which are in flight. Call before any route is added. */
export function watchRequests(
  app: FastifyInstance,
  log: Logger,
  observe?: (request: FinishedRequest) => void,
) {
  const idle = new EventEmitter();
  let inFlight = 0;
  let draining = false;
  app.addHook('onRequest', (request, reply, done) => {
    if (draining) return done(new Problem('unavailable', 'The server is shutting down'));
    const startedAt = performance.now();
    const address = log.isLevelEnabled('info') ? request.ip : undefined;
    inFlight++;
    reply.raw.once('close', () => {
      const ms = Math.round((performance.now() - startedAt) * 10) / 10;
      const route = request.routeOptions.url ?? 'none';
      const finished = { method: request.method, route, status: reply.statusCode, ms };
      observe?.(finished);
      log.info({ ...finished, address }, 'Request');
      if (--inFlight === 0) idle.emit('idle');
    });
    done();
  });
  return {
    /** Refuses new requests, the health check among them, and waits for those in flight. */
    async drain() {
      draining = true;
      if (inFlight === 0) return;
      await once(idle, 'idle', { signal: AbortSignal.timeout(DRAIN_MS) }).catch(() =>
        log.warn({ inFlight }, 'Requests were cut off by the shutdown'),
      );
    },
  };
}
