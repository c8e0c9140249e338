import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { Problem } from '@gonggong/protocol';

/** The segments that lead from `root` to `path`, or nothing if it lies outside. Both must be real paths. */
export function segmentsBelow(root: string, path: string) {
  const route = relative(root, path);
  const segments = route.split(sep).filter(Boolean);
  return segments[0] === '..' || isAbsolute(route) ? undefined : segments;
}

/** The real path of a folder of the workspace, once links are resolved. */
export async function folderInside(workspace: string, dir: string) {
  const path = await realpath(resolve(workspace, dir)).catch(() => undefined);
  if (!path || !segmentsBelow(await realpath(workspace), path) || !(await stat(path)).isDirectory())
    throw new Problem('not_found', `${dir} is not a folder inside the workspace`);
  return path;
}
