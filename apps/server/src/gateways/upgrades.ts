import { type Server, STATUS_CODES } from 'node:http';
import { CLOSE, clip, ERROR_STATUS, Problem, parseJson, toProblem } from '@gonggong/protocol';
import type { RawData, WebSocket } from 'ws';
import type { Platform, UpgradeHandler } from '../platform/feature.ts';
import { requireSameOrigin } from '../platform/http/origin.ts';

export interface Gateway {
  upgrade: UpgradeHandler;
  close(): Promise<void>;
}

/** Routes WebSocket handshakes to their gateways by path. */
export function serveUpgrades(
  server: Server,
  gateways: Record<string, Gateway>,
  { origin, log }: Pick<Platform, 'origin' | 'log'>,
) {
  server.on('upgrade', async (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    try {
      const gateway = gateways[request.url?.split('?')[0] ?? ''];
      if (!gateway?.upgrade) throw new Problem('not_found', 'No such socket');
      requireSameOrigin(request, origin());
      await gateway.upgrade(request, socket, head);
    } catch (err) {
      const status = ERROR_STATUS[toProblem(err).code];
      if (status === 500) log.error({ err }, 'A socket could not be opened');
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n\r\n`);
    }
  });
}

/** A close reason holds 123 bytes. */
export const closeMalformed = (socket: WebSocket, reason: string) =>
  socket.close(CLOSE.malformed, clip(reason.replace(/[^ -~]/g, '?'), 120));

/** The frame as an object with a `t`. Anything else closes the socket. */
export function readFrame(socket: WebSocket, data: RawData): { t: string } | undefined {
  try {
    const frame = parseJson(data.toString()) as { t?: unknown };
    if (typeof frame.t === 'string') return { ...frame, t: frame.t };
  } catch {}
  closeMalformed(socket, 'A message is a JSON object with a string field t');
  return undefined;
}
