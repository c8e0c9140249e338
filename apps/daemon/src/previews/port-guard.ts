import { Problem } from '@gonggong/protocol';
import { z } from 'zod';
import type { Platform } from '../feature.ts';
import { holdersAmong, LOOPBACK_HOSTS, listListeners } from '../services/listeners.ts';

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
  private readonly ownHolders = new Map<string, Set<string>>();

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
    if (!areOwn())
      this.ownHolders.set(seat, new Set(await holdersAmong(await this.platform.processes.pidsOf(seat))));
    return areOwn() ? listeners.map(({ host }) => host) : 'foreign';
  }

  async setConsent(seat: string, port: number, isGiven: boolean) {
    const key = `${seat}:${port}`;
    if (this.consents.has(key) === isGiven) return;
    this.consents[isGiven ? 'add' : 'delete'](key);
    await this.platform.home.write(FILE, [...this.consents]);
  }

  async addressOf(seat: string, port: number): Promise<Address> {
    if (this.consents.has(`${seat}:${port}`)) return { port, hosts: LOOPBACK_HOSTS };
    const hosts = await this.holderOf(seat, port);
    if (hosts === 'foreign')
      throw new Problem('forbidden', `Port ${port} is now held by a process that is not the Bot's`);
    if (hosts.length === 0) throw nothingListens(port);
    return { port, hosts };
  }
}
