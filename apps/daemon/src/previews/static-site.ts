import { once } from 'node:events';
import { realpath, stat } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Problem } from '@gonggong/protocol';
import { isPrivatePath } from '../permissions/private-files.ts';
import { folderInside, segmentsBelow } from '../services/folders.ts';
import { sendFile } from '../tunnel/file-response.ts';

/** The folder's real path, and its place in the workspace. */
export async function siteRoot(workspace: string, dir: string) {
  const root = await folderInside(workspace, dir);
  const segments = segmentsBelow(await realpath(workspace), root) ?? [];
  if (
    segments.some((name) => name.toLowerCase() === '.git') ||
    isPrivatePath(`${segments.join('/')}/index.html`)
  )
    throw new Problem('forbidden', `${dir} holds private files`);
  return { root, dir: segments.join('/') || '.' };
}

/** Judged after links are resolved: inside the folder, under no name with a leading dot, and not private. */
async function findServable({ root, dir }: { root: string; dir: string }, name: string) {
  const path = await realpath(join(root, name)).catch(() => undefined);
  const segments = path && segmentsBelow(root, path);
  if (
    !segments ||
    segments.some((segment) => segment.startsWith('.')) ||
    isPrivatePath([dir, ...segments].join('/'))
  )
    return undefined;
  return { path, stats: await stat(path) };
}

async function serve(workspace: string, dir: string, request: IncomingMessage, response: ServerResponse) {
  // Any web page can reach a loopback port, but only under a name of its own.
  if (request.headers.host !== `localhost:${request.socket.localPort}`) return response.writeHead(403).end();
  const { pathname, search } = new URL(`http://site${request.url}`);
  const name = decodeURIComponent(pathname);
  const site = await siteRoot(workspace, dir);
  const isFolder = (await findServable(site, name))?.stats.isDirectory();
  if (isFolder && !pathname.endsWith('/'))
    return response.writeHead(302, { location: `${pathname.replace(/^\/+/, '/')}/${search}` }).end();
  for (const candidate of isFolder ? [`${name}index.html`] : [name, `${name}.html`]) {
    const found = await findServable(site, candidate);
    if (found?.stats.isFile())
      return sendFile(found.path, request, ({ status, headers }) => response.writeHead(status, headers));
  }
  throw new Problem('not_found', 'No such file');
}

/** Serves a folder of a workspace on a loopback port. The folder may be deleted and built again meanwhile. */
export async function serveFolder(workspace: () => Promise<string>, dir: string) {
  const server = createServer(async (request, response) => {
    try {
      await serve(await workspace(), dir, request, response);
    } catch {
      if (response.headersSent) response.destroy();
      else response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found\n');
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    address: { port: (server.address() as AddressInfo).port, hosts: ['127.0.0.1'] },
    close: () => void server.close().closeAllConnections(),
  };
}
