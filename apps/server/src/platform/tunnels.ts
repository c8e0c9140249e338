import { EventEmitter, once } from 'node:events';
import type { Mux, TunnelStream } from '@gonggong/mux';
import { Problem, type TunnelOpen } from '@gonggong/protocol';
import type { Store } from './store.ts';
import type { TunnelRelay } from './tunnel-relay.ts';

/** A daemon dials its tunnel just after it is welcomed, and again at once when that is cut. */
const DIAL_WAIT_MS = 3000;

const RELAY_RETRY_MS = 200;

/** The tunnels of machines, on this node or, through the relay, on another. */
export class Tunnels {
  private readonly held = new Map<string, Mux>();
  private readonly arrivals = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly store: Pick<Store, 'read'>,
    private readonly relay?: TunnelRelay,
  ) {}

  /**
   * The one way to a machine's tunnel. Write the body, if the request has one, then `await stream.head`
   * and read. Destroy the stream to give up. Fails with `machine_offline`.
   */
  async open(machineId: string, request: TunnelOpen): Promise<TunnelStream> {
    return ((await this.find(machineId)) ?? (await this.arrivalOf(machineId))).open(request);
  }

  /** For the gateway. Returns the way to take it back. */
  attach(machineId: string, mux: Mux) {
    this.held.set(machineId, mux);
    this.arrivals.emit(`tunnel:${machineId}`);
    const withdraw = this.relay?.offer(machineId, mux);
    return () => {
      withdraw?.();
      if (this.held.get(machineId) === mux) this.held.delete(machineId);
    };
  }

  private async arrivalOf(machineId: string) {
    const machine = await this.store.read
      .selectFrom('machines')
      .select('connectionId')
      .where('id', '=', machineId)
      .executeTakeFirst();
    for (const deadline = Date.now() + DIAL_WAIT_MS; machine?.connectionId && Date.now() < deadline; ) {
      const mux = await this.find(machineId);
      if (mux) return mux;
      const signal = AbortSignal.timeout(RELAY_RETRY_MS);
      await once(this.arrivals, `tunnel:${machineId}`, { signal }).catch(() => {});
    }
    throw new Problem('machine_offline', 'The machine is offline, or its tunnel is switched off');
  }

  private find(machineId: string) {
    return this.held.get(machineId) ?? this.relay?.borrow(machineId);
  }
}
