import type { TunnelStream } from '@gonggong/mux';
import { connectTo } from '../services/listeners.ts';
import type { PortTarget } from './exchange.ts';
import { type Address, nothingListens } from './port-guard.ts';
import type { PortProxy } from './proxy.ts';

/** Finding out who holds a port takes milliseconds, and a page opens many connections at once. */
const ADDRESS_TTL_MS = 500;

/** How one kind of preview is reached. */
export interface Source {
  /** Throws when nothing may or can be reached now. */
  locate(): Promise<Address>;
  close?(): void;
}

/** The server behind one open preview. It is located again before new connections are made. */
export class Upstream {
  private located?: { address: Promise<Address>; until: number };
  private proxy?: PortProxy;
  private readonly streams = new Set<TunnelStream>();

  constructor(private readonly source: Source) {}

  address(): Promise<Address> {
    if (this.located && Date.now() < this.located.until) return this.located.address;
    const located = { address: this.source.locate(), until: Number.POSITIVE_INFINITY };
    const keepFor = (ms: number) => () => Object.assign(located, { until: Date.now() + ms });
    located.address.then(keepFor(ADDRESS_TTL_MS), keepFor(0));
    this.located = located;
    return located.address;
  }

  async relay(stream: TunnelStream, target: PortTarget) {
    this.streams.add(stream.on('close', () => this.streams.delete(stream)));
    const proxy = this.proxy?.isConnected ? this.proxy : await this.findProxy();
    if (!stream.destroyed) proxy.relay(stream, target);
  }

  close() {
    for (const stream of this.streams) stream.destroy();
    this.proxy?.close();
    this.source.close?.();
  }

  private async findProxy() {
    const [{ port }, { PortProxy, lexerReady }] = await Promise.all([this.address(), import('./proxy.ts')]);
    await lexerReady;
    if (this.proxy?.port !== port) {
      this.proxy?.close();
      this.proxy = new PortProxy(port, () => this.connect(port));
    }
    return this.proxy;
  }

  private async connect(port: number) {
    const address = await this.address();
    const socket = address.port === port && (await connectTo(port, address.hosts).catch(() => undefined));
    if (socket) return socket;
    this.located = undefined;
    throw nothingListens(port);
  }
}
