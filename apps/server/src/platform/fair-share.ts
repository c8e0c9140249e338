import { Problem } from '@gonggong/protocol';
import type { WebSocket } from 'ws';

const IN_FLIGHT_MAX = 8;
const WAITING_MAX = 2000;
/** A job that takes longer is waiting for something else, such as a machine, and gives its place up. */
const PLACE_HELD_MAX_MS = 250;

/**
 * Keeps one caller's flood from delaying the others: a caller has a few jobs in flight, and the rest
 * wait in that caller's own line.
 */
export function createFairShare() {
  const callers = new Map<string, { inFlight: number; waiting: (() => void)[] }>();
  return async <T>(callerId: string, job: () => Promise<T>): Promise<T> => {
    const caller = callers.get(callerId) ?? { inFlight: 0, waiting: [] };
    callers.set(callerId, caller);
    if (caller.waiting.length >= WAITING_MAX) {
      throw new Problem('rate_limited', `You have ${WAITING_MAX} requests waiting; slow down`);
    }
    if (caller.inFlight < IN_FLIGHT_MAX) caller.inFlight++;
    else await new Promise<void>((resolve) => caller.waiting.push(resolve));
    const result = job();
    const release = () => {
      const next = caller.waiting.shift();
      if (next) setImmediate(next);
      else if (--caller.inFlight === 0) callers.delete(callerId);
    };
    let timer: NodeJS.Timeout | undefined;
    new Promise((resolve) => {
      timer = setTimeout(resolve, PLACE_HELD_MAX_MS);
      result.then(resolve, resolve);
    }).then(() => {
      clearTimeout(timer);
      release();
    });
    return result;
  };
}

/** Stops reading a socket for as long as anything holds it, so that a flood waits in its sender's buffers. */
export class Valve {
  private holds = 0;
  private inFlight = 0;

  constructor(private readonly socket: WebSocket) {}

  holdUntil(done: Promise<unknown>) {
    if (this.holds++ === 0) this.socket.pause();
    const release = () => --this.holds === 0 && this.socket.resume();
    done.then(release, release);
  }

  /** Holds the socket while too many such jobs are unfinished. */
  admit(job: Promise<unknown>) {
    const done = job.finally(() => this.inFlight--);
    if (++this.inFlight > IN_FLIGHT_MAX) this.holdUntil(done);
  }
}
