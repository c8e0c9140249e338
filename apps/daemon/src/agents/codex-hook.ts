import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import type { Permission } from '../permissions/index.ts';
import { shellWord } from '../system/programs.ts';

export const HookCall = z.object({
  tool_name: z.string(),
  tool_use_id: z.string(),
  cwd: z.string(),
  tool_input: z.unknown(),
});
export type HookCall = z.infer<typeof HookCall>;

/** Exits with 0 only when the daemon has answered 204. */
const script = (url: string) => `process.exitCode = 1;
const request = require('node:http').request(${JSON.stringify(url)}, { method: 'POST', agent: false }, (response) => {
  if (response.statusCode === 204) process.exitCode = 0;
  response.pipe(process.stderr);
});
request.on('error', () => console.error('The daemon did not answer.'));
process.stdin.pipe(request);
`;

/** Codex runs a call unless its hook exits with 2 and gives a reason, so every failure is turned into that. */
function hookCommand(node: string, file: string, platform = process.platform) {
  if (platform === 'win32') return `"${node}" "${file}" || (echo This call was not run. 1>&2 & exit 2)`;
  return `${shellWord(node)} ${shellWord(file)} || /bin/sh -c 'echo " This call was not run." >&2; exit 2'`;
}

/**
 * No mode of Codex asks before every command, so a hook brings each call to the daemon, at a secret loopback URL
 * that is written only into the hook's script.
 */
export async function startHook(
  folder: string,
  node: string,
  judge: (call: HookCall, signal: AbortSignal) => Promise<Permission>,
) {
  const path = `/${randomBytes(24).toString('base64url')}`;
  const decide = async (request: IncomingMessage, signal: AbortSignal) =>
    judge(HookCall.parse(await json(request)), signal);
  const server = createServer((request, response) => {
    if (request.url !== path) return void response.writeHead(404).end();
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    decide(request, gone.signal).then(
      ({ allowed, reason = 'Permission was denied.' }) =>
        allowed ? response.writeHead(204).end() : response.writeHead(403).end(reason),
      () => response.writeHead(500).end('The daemon could not judge this call.'),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const file = join(folder, 'hook.cjs');
  await writeFile(file, script(`http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`), {
    mode: 0o600,
  });
  return { command: hookCommand(node, file), close: () => server.close().closeAllConnections() };
}
