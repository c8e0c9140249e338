import { Problem } from '@gonggong/protocol';
import * as z from 'zod';
import type { Platform } from '../feature.ts';
import {
  holdersAmong,
  type Listener,
  LOOPBACK_HOSTS,
  listListeners,
  socketAt,
} from '../services/listeners.ts';

const FILE = 'preview-ports.json';

/** Where a preview's server can be reached. */
export interface Address {
  port: number;
  hosts: string[];
}

export const nothingListens = (port: number) => new Problem('unavailable', `Nothing listens on port ${port}`);

/**
 * A Bot may show a port while its own processes hold it, and any other only with its owner's consent.
 * This is judged again for as long as the preview is open: the port may pass to the owner's database.
 */
export class PortGuard {
  private consents = new Set<string>();
  /** By seat. Walking the process table is slow, so it is done only for a listener that is not known. */
  private readonly ownHolders = new Map<string, Map<string, string | undefined>>();
  /** By seat and port, as last listed. */
  private readonly ownListeners = new Map<string, Listener[]>();

  constructor(private readonly platform: Pick<Platform, 'home' | 'log' | 'processes'>) {}

  async load() {
    const { home, log } = this.platform;
    this.consents = new Set(
      (await home.read(FILE, z.array(z.string())).catch((error) => log.warn(error.message))) ?? [],
    );
  }

  /** The hosts on which the seat's processes listen; `foreign` if any other process has the port. */
  async holderOf(seat: string, port: number): Promise<string[] | 'foreign'> {
    const listeners = (await listListeners()).filter((listener) => listener.port === port);
    const areOwn = () => listeners.every(({ holder }) => this.ownHolders.get(seat)?.has(holder));
    if (!areOwn()) this.ownHolders.set(seat, await holdersAmong(await this.platform.processes.pidsOf(seat)));
    this.ownListeners.set(`${seat}:${port}`, areOwn() ? listeners : []);
    return areOwn() ? listeners.map(({ host }) => host) : 'foreign';
  }

  /**
   * Listing every socket takes tens of milliseconds. While the process that listened still has that very
   * socket open, nobody else has its address.
   */
  private async stillHeld(seat: string, port: number): Promise<string[] | undefined> {
    const listeners = this.ownListeners.get(`${seat}:${port}`) ?? [];
    for (const { holder } of listeners) {
      const descriptor = this.ownHolders.get(seat)?.get(holder);
      if (!descriptor || (await socketAt(descriptor)) !== holder) return undefined;
    }
    return listeners.length > 0 ? listeners.map(({ host }) => host) : undefined;
  }

  async setConsent(seat: string, port: number, isGiven: boolean) {
    const key = `${seat}:${port}`;
    if (this.consents.has(key) === isGiven) return;
    this.consents[isGiven ? 'add' : 'delete'](key);
    await this.platform.home.write(FILE, [...this.consents]);
  }

  async addressOf(seat: string, port: number): Promise<Address> {
    if (this.consents.has(`${seat}:${port}`)) return { port, hosts: LOOPBACK_HOSTS };
    const hosts = (await this.stillHeld(seat, port)) ?? (await this.holderOf(seat, port));
    if (hosts === 'foreign')
      throw new Problem('forbidden', `Port ${port} is now held by a process that is not the Bot's`);
    if (hosts.length === 0) throw nothingListens(port);
    return { port, hosts };
  }
}
