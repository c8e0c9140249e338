import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { Problem } from '@gonggong/protocol';

export async function requireOk(response: Response, what: string) {
  if (response.ok) return response;
  await response.body?.cancel();
  throw new Problem('unavailable', `Cannot download ${what}: HTTP ${response.status}`);
}

/** Writes a response to `file`, and fails unless it has the checksum. The caller removes the file. */
export async function saveChecked(
  response: Response,
  { file, sha256, what }: { file: string; sha256: string; what: string },
  onBytes?: (bytes: number) => void,
) {
  const hash = createHash('sha256');
  let bytes = 0;
  async function* counted() {
    for await (const chunk of response.body ?? []) {
      hash.update(chunk);
      bytes += chunk.length;
      onBytes?.(bytes);
      yield chunk;
    }
  }
  await requireOk(response, what);
  await pipeline(counted, createWriteStream(file, { flush: true })).catch((error) => {
    throw new Problem('unavailable', `The download of ${what} broke off: ${error.message}`);
  });
  if (hash.digest('hex') !== sha256.toLowerCase())
    throw new Problem('unavailable', `The download of ${what} fails its checksum, so it was not installed`);
}
