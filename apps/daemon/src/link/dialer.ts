import {
  DAEMON_FRAME_MAX_BYTES,
  messageOf,
  Problem,
  type RestClient,
  type RestRequest,
  restClient,
} from '@gonggong/protocol';
import { WebSocket } from 'ws';

export interface ServerAddress {
  url: string;
  token?: string;
}

/** The one way out to the server, for REST and for both sockets. */
export interface Dialer {
  api: RestClient;
  /** For bodies that are not JSON. */
  request(
    request: Omit<RestRequest, 'body'> & { body?: RequestInit['body']; signal?: AbortSignal },
  ): Promise<Response>;
  socket(path: string): WebSocket;
}

export function createDialer({ url, token }: ServerAddress): Dialer {
  const authorization: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const request: Dialer['request'] = ({ path, headers, ...init }) =>
    fetch(new URL(path, url), { ...init, duplex: 'half', headers: { ...headers, ...authorization } }).catch(
      (error) => {
        throw new Problem('unavailable', `Cannot reach ${url}: ${messageOf(error.cause ?? error)}`);
      },
    );
  return {
    api: restClient(request),
    request,
    socket: (path) =>
      new WebSocket(new URL(path, url), {
        headers: authorization,
        handshakeTimeout: 10_000,
        maxPayload: DAEMON_FRAME_MAX_BYTES,
        perMessageDeflate: false,
      }),
  };
}
