// node sample-site.js PORT HOST: a web server with a route for each thing that a preview must carry.
import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';

const [port, host] = process.argv.slice(2);
const BLOCK = Buffer.from(Array.from({ length: 65_536 }, (_, n) => (n * 7 + (n >> 8)) % 256));
const KILOBYTE = BLOCK.subarray(0, 1024);
/** What `PUT /define` has set up, by path: `{ body, headers, status }`. */
const defined = new Map();
const held = new Set();
const stats = { open: 0, mostOpen: 0, sent: 0, requests: [] };

function hold(response) {
  held.add(response);
  response.on('close', () => held.delete(response));
}

function* blocks(bytes) {
  for (let left = bytes; left > 0; left -= BLOCK.length) {
    stats.sent += Math.min(left, BLOCK.length);
    yield BLOCK.subarray(0, left);
  }
}

const routes = {
  '/': (_request, response) =>
    response
      .setHeader('content-type', 'text/html')
      .end('<!doctype html><title>Sample</title><h1>Sample site</h1>'),
  '/kilobyte': (_request, response) => response.end(KILOBYTE),
  '/headers': (request, response) => response.end(JSON.stringify(request.headers)),
  '/stats'(_request, response) {
    response.end(
      JSON.stringify({ ...stats, open: stats.open - 1, sockets: sockets.clients.size, pid: process.pid }),
    );
    stats.requests = [];
    stats.mostOpen = 0;
  },
  async '/define'(request, response) {
    for (const [path, answer] of Object.entries(await json(request))) defined.set(path, answer);
    response.end();
  },
  async '/upload'(request, response) {
    const hash = createHash('sha256');
    request.on('data', (chunk) => hash.update(chunk)).on('end', () => response.end(hash.digest('hex')));
  },
  '/bytes'(_request, response, query) {
    const count = Number(query.get('count'));
    Readable.from(blocks(count)).pipe(response.setHeader('content-length', count));
  },
  '/slow': (_request, response, query) => setTimeout(() => response.end(query.get('n')), 30),
  '/silent': (_request, response) => hold(response),
  /** Sends its head, and then whatever `/push` is given. */
  '/stream'(_request, response, query) {
    response.setHeader('content-type', query.get('type')).flushHeaders();
    hold(response);
  },
  '/push'(_request, response, query) {
    for (const stream of held) stream.write(query.get('text'));
    for (const socket of sockets.clients) socket.send(query.get('text'));
    response.end();
  },
  '/vanish'(_request, response) {
    for (const stream of held) stream.destroy();
    for (const socket of sockets.clients) socket.terminate();
    response.end();
  },
  '/login'(request, response) {
    if (request.method === 'POST') {
      const cookie = 'user=ana; HttpOnly; SameSite=Lax; Domain=localhost; Path=/';
      return response
        .writeHead(303, { 'set-cookie': cookie, location: `http://localhost:${port}/login` })
        .end();
    }
    const user = /user=(\w+)/.exec(request.headers.cookie)?.[1];
    response.writeHead(200, { 'content-type': 'text/html', 'x-frame-options': 'DENY' });
    response.end(user ? `<h1>Hello ${user}</h1>` : '<form method="post"><button>Sign in</button></form>');
  },
};

function answer(request, response, { status = 200, headers = {}, body = '' }) {
  const text = body.replaceAll('$COOKIE', request.headers.cookie);
  const isFresh = headers.etag && headers.etag === request.headers['if-none-match'];
  stats.requests.push(`${isFresh ? 304 : status} ${request.url}`);
  if (isFresh) return response.writeHead(304, { etag: headers.etag }).end();
  response.writeHead(
    status,
    status === 204 ? headers : { 'content-length': Buffer.byteLength(text), ...headers },
  );
  response.end(Buffer.from(text));
}

const server = createServer((request, response) => {
  stats.mostOpen = Math.max(stats.mostOpen, ++stats.open);
  response.on('close', () => stats.open--);
  const [path, query] = request.url.split('?');
  if (!defined.has(path) && routes[path]) routes[path](request, response, new URLSearchParams(query));
  else answer(request, response, defined.get(path) ?? { status: 404 });
});

const sockets = new WebSocketServer({
  server,
  path: '/socket',
  handleProtocols: (offered) => [...offered].at(-1),
});
sockets.on('connection', (socket, request) => {
  socket.send(`hello ${request.headers.origin}`);
  socket.on('error', () => socket.terminate());
  socket.on('message', (data, binary) => socket.send(data, { binary }));
});

server.listen(Number(port), host, () => console.log(`Listening on ${port}`));
