import { EventEmitter, once } from 'node:events';
import type { Mux, TunnelStream } from '@gonggong/mux';
import { Problem, type TunnelOpen } from '@gonggong/protocol';
import type { Store } from './store.ts';

/** A daemon dials its tunnel just after it is welcomed, and again at once when that is cut. */
const DIAL_WAIT_MS = 3000;

/** The tunnels of machines. */
export class Tunnels {
  private readonly held = new Map<string, Mux>();
  private readonly arrivals = new EventEmitter().setMaxListeners(0);

  constructor(private readonly store: Pick<Store, 'read'>) {}

  /**
   * The one way to a machine's tunnel. Write the body, if the request has one, then `await stream.head`
   * and read. Destroy the stream to give up. Fails with `machine_offline`.
   */
  async open(machineId: string, request: TunnelOpen): Promise<TunnelStream> {
    return (this.held.get(machineId) ?? (await this.arrivalOf(machineId))).open(request);
  }

  /** For the gateway. Returns the way to take it back. */
  attach(machineId: string, mux: Mux) {
    this.held.set(machineId, mux);
    this.arrivals.emit(`tunnel:${machineId}`);
    return () => {
      if (this.held.get(machineId) === mux) this.held.delete(machineId);
    };
  }

  private async arrivalOf(machineId: string) {
    const machine = await this.store.read
      .selectFrom('machines')
      .select('connectionId')
      .where('id', '=', machineId)
      .executeTakeFirst();
    if (machine?.connectionId && !this.held.has(machineId)) {
      const signal = AbortSignal.timeout(DIAL_WAIT_MS);
      await once(this.arrivals, `tunnel:${machineId}`, { signal }).catch(() => {});
    }
    const mux = this.held.get(machineId);
    if (!mux) throw new Problem('machine_offline', 'The machine is offline, or its tunnel is switched off');
    return mux;
  }
}
