import type { Readable } from 'node:stream';

/** Stores files by key. A key is made by the server, of `[\w.-]` segments joined by `/`. */
export interface Blobs {
  /** Durable once it resolves. If the source fails, the key is left as it was. */
  put(key: string, source: Readable): Promise<{ size: number }>;
  /** `range` is inclusive. Fails with `not_found`. */
  get(key: string, range?: { start: number; end: number }): Promise<Readable>;
  delete(key: string): Promise<void>;
  keys(): AsyncIterable<string>;
}

export function checkKey(key: string): string {
  if (!/^\w[\w.-]*(\/\w[\w.-]*)*$/.test(key)) throw new Error(`Not a blob key: ${key}`);
  return key;
}
