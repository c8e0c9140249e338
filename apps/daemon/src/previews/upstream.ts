import type { TunnelStream } from '@gonggong/mux';
import { connectTo } from '../services/listeners.ts';
import type { PortTarget } from './exchange.ts';
import { type Address, nothingListens } from './port-guard.ts';
import type { PortProxy } from './proxy.ts';

/** Finding out who holds a port takes tens of milliseconds, and a page opens many connections at once. */
const ADDRESS_TTL_MS = 2000;

/** How one kind of preview is reached. */
export interface Source {
  /** Throws when nothing may or can be reached now. */
  locate(): Promise<Address>;
  close?(): void;
}

/** The server behind one open preview. */
export class Upstream {
  private located?: { address: Promise<Address>; at: number };
  private proxy?: PortProxy;
  private readonly streams = new Set<TunnelStream>();

  constructor(private readonly source: Source) {}

  address(): Promise<Address> {
    if (this.located && Date.now() - this.located.at < ADDRESS_TTL_MS) return this.located.address;
    const located = { address: this.source.locate(), at: Date.now() };
    this.located = located;
    located.address.catch(() => this.lose());
    return located.address;
  }

  async relay(stream: TunnelStream, target: PortTarget) {
    this.streams.add(stream.on('close', () => this.streams.delete(stream)));
    const { port } = await this.address();
    if (this.proxy?.port !== port) {
      const { PortProxy } = await import('./proxy.ts');
      if (this.proxy?.port !== port) {
        this.proxy?.close();
        this.proxy = new PortProxy(port, () => this.connect(port));
      }
    }
    if (!stream.destroyed) this.proxy.relay(stream, target);
  }

  close() {
    for (const stream of this.streams) stream.destroy();
    this.proxy?.close();
    this.source.close?.();
  }

  private async connect(port: number) {
    const address = await this.address();
    if (address.port !== port) throw nothingListens(port);
    return connectTo(port, address.hosts).catch(() => {
      this.lose();
      throw nothingListens(port);
    });
  }

  /** Makes the next request look again. */
  lose() {
    this.located = undefined;
  }
}
