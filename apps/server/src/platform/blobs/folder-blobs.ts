import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Problem } from '@gonggong/protocol';
import { type Blobs, checkKey } from './blobs.ts';

export async function openFolderBlobs(root: string): Promise<Blobs> {
  const incoming = join(root, '.incoming');
  await rm(incoming, { recursive: true, force: true });
  await mkdir(incoming, { recursive: true });
  const pathOf = (key: string) => join(root, checkKey(key));

  return {
    async put(key, source) {
      const path = pathOf(key);
      const partial = join(incoming, randomUUID());
      try {
        const file = createWriteStream(partial, { flush: true });
        await pipeline(source, file);
        await mkdir(dirname(path), { recursive: true });
        await rename(partial, path);
        return { size: file.bytesWritten };
      } finally {
        await rm(partial, { force: true });
      }
    },
    async get(key, range) {
      const file = await open(pathOf(key)).catch((error: NodeJS.ErrnoException) => {
        throw error.code === 'ENOENT' ? new Problem('not_found', 'No such file') : error;
      });
      return file.createReadStream(range);
    },
    delete: (key) => rm(pathOf(key), { force: true }),
    async *keys() {
      for (const entry of await readdir(root, { recursive: true, withFileTypes: true })) {
        if (!entry.isFile() || entry.parentPath === incoming) continue;
        yield relative(root, join(entry.parentPath, entry.name)).replaceAll(sep, '/');
      }
    },
  };
}
