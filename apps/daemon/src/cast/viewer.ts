import type { Duplex } from 'node:stream';
import type { TunnelStream } from '@gonggong/mux';
import { toProblem } from '@gonggong/protocol';
import { InputGate } from './input-gate.ts';
import type { Screen } from './screen.ts';

/** Joins one viewer's stream to their own connection to the screen. Either one's end ends the other. */
export function joinViewer(
  stream: TunnelStream,
  screen: Screen,
  connection: Duplex,
  hasControl: () => boolean,
) {
  const gate = new InputGate({
    write: (bytes) => new Promise((written) => connection.write(bytes, written)),
    hasControl,
    prepareKey: screen.prepareKey,
  });
  connection.on('error', () => connection.destroy()).on('close', () => stream.destroy());
  connection.pipe(stream.respond({ status: 101, headers: {} }));
  gate.carry(stream).catch((error) => {
    stream.destroy(toProblem(error));
    gate.release();
    connection.end(() => connection.destroy());
  });
  return gate;
}
