// node link.js (PORT TARGET_PORT)…: a home uplink on loopback, with 40 ms round trips and 20 Mbit/s each way.
// It has no loss and no slow start. Each port leads to its target, and all share the one link.
import { connect, createServer } from 'node:net';

const ONE_WAY_MS = 20;
const BYTES_PER_MS = 2500;
const PACKET_BYTES = 4096;
/** The router's queue. Past it, the sender's own buffers fill. */
const QUEUE_MS = 100;

function direction() {
  const flying = [];
  const paused = new Set();
  let freeAt = 0;
  setInterval(() => {
    const now = performance.now();
    while (flying[0]?.at <= now) flying.shift().arrive();
    if (freeAt - now > QUEUE_MS) return;
    for (const socket of paused) socket.resume();
    paused.clear();
  }, 1);
  function send(bytes, arrive) {
    freeAt = Math.max(freeAt, performance.now()) + bytes / BYTES_PER_MS;
    flying.push({ at: freeAt + ONE_WAY_MS, arrive });
  }
  return (from, to) => {
    from.on('data', (chunk) => {
      for (let start = 0; start < chunk.length; start += PACKET_BYTES) {
        const packet = chunk.subarray(start, start + PACKET_BYTES);
        send(packet.length, () => to.write(packet));
      }
      if (freeAt - performance.now() > QUEUE_MS) paused.add(from.pause());
    });
    from.on('error', () => from.destroy()).on('close', () => send(0, () => to.end()));
  };
}

const [up, down] = [direction(), direction()];
const ports = process.argv.slice(2).map(Number);
for (let n = 0; n < ports.length; n += 2) {
  createServer({ noDelay: true }, (near) => {
    const far = connect({ port: ports[n + 1], host: '127.0.0.1', noDelay: true });
    up(near, far);
    down(far, near);
  }).listen(ports[n], '127.0.0.1', () => n + 2 === ports.length && console.log('Ready'));
}
