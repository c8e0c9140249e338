import { realpath } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { Problem } from '@gonggong/protocol';

/** Whether `path` is `folder` or lies in it. Both must be real paths. */
export function isWithin(folder: string, path: string): boolean {
  const from = relative(folder, path);
  return from !== '..' && !from.startsWith(`..${sep}`) && !isAbsolute(from);
}

export const overlap = (a: string, b: string) => isWithin(a, b) || isWithin(b, a);

/** One answer for what is missing, outside or hidden, so that it gives nothing away. */
export const noSuchFile = (path: string) =>
  new Problem('not_found', `The workspace has no ${path || 'folder'}`);

/** Follows every link, and refuses a path that ends outside the folder. `inside` is from the folder, with `/`. */
export async function resolveInside(folder: string, path: string) {
  const real = await realpath(join(folder, path)).catch(() => undefined);
  if (!real || !isWithin(folder, join(folder, path)) || !isWithin(folder, real)) throw noSuchFile(path);
  return { real, inside: relative(folder, real).replaceAll(sep, '/') };
}
