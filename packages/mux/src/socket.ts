import type { Writable } from 'node:stream';
import { CLOSE, HEARTBEAT_MS, HEARTBEATS_MISSED_OFFLINE, messageOf, Problem } from '@gonggong/protocol';
import type { WebSocket } from 'ws';
import { Mux } from './mux.ts';
import type { TunnelStream } from './stream.ts';

/**
 * Runs a `Mux` on an open WebSocket until that closes or falls silent. The frames of one turn of the
 * event loop leave in one write to `connection`, the socket under it.
 */
export function muxOver(socket: WebSocket, connection: Writable, accept?: (stream: TunnelStream) => void) {
  let corked = false;
  const uncork = () => {
    corked = false;
    connection.uncork();
  };
  const mux = new Mux((frame) => {
    if (!corked) {
      corked = true;
      connection.cork();
      setImmediate(uncork);
    }
    socket.send(frame);
  }, accept);

  let silentBeats = 0;
  const heard = () => {
    silentBeats = 0;
  };
  const beats = setInterval(
    () => (++silentBeats > HEARTBEATS_MISSED_OFFLINE ? socket.terminate() : socket.ping()),
    HEARTBEAT_MS,
  );
  const lose = () => {
    clearInterval(beats);
    mux.close(new Problem('machine_offline', 'The connection to the machine was lost'));
  };
  socket.on('pong', heard).on('close', lose).on('error', lose);
  socket.on('message', (data: Buffer) => {
    heard();
    try {
      mux.receive(data);
    } catch (error) {
      lose();
      socket.close(
        CLOSE.malformed,
        messageOf(error)
          .replace(/[^ -~]/g, '?')
          .slice(0, 120),
      );
    }
  });
  return mux;
}
