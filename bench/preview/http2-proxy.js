// node http2-proxy.js PORT TARGET_PORT KEY CERT: the reverse proxy that a team might put in front of `ssh -R`.
import { readFileSync } from 'node:fs';
import { Agent, request as forward } from 'node:http';
import { createSecureServer } from 'node:http2';
import { connect } from 'node:net';

const [port, target, key, cert] = process.argv.slice(2);
const agent = new Agent({ keepAlive: true, maxSockets: 100 });
const endToEnd = (headers) =>
  Object.fromEntries(
    Object.entries(headers).filter(([name]) => !/^(:|connection$|keep-alive$|transfer-encoding$)/.test(name)),
  );

createSecureServer(
  { key: readFileSync(key), cert: readFileSync(cert), allowHTTP1: true, maxSessionMemory: 100 },
  (request, response) => {
    const options = {
      host: '127.0.0.1',
      port: target,
      agent,
      path: request.url,
      headers: endToEnd(request.headers),
    };
    forward(options, (answer) => answer.pipe(response.writeHead(answer.statusCode, endToEnd(answer.headers))))
      .on('error', () => response.destroy())
      .end();
  },
)
  .on('upgrade', (request, socket) => {
    const far = connect(Number(target), '127.0.0.1');
    const lines = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    far.write(`GET ${request.url} HTTP/1.1\r\n${lines.join('')}\r\n`);
    for (const end of [socket, far]) end.on('error', () => end.destroy());
    socket.pipe(far).pipe(socket);
  })
  .listen(Number(port), '127.0.0.1', () => console.log('Ready'));
