// The baseline for fan-out: Socket.IO rooms, with no database, validation or membership check.
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const { Server } = createRequire(join(process.argv[2], 'package.json'))('socket.io');
const http = createServer();
new Server(http, { transports: ['websocket'], pingInterval: 3_600_000 }).on('connection', (socket) => {
  socket.on('join', (room, joined) => joined(socket.join(room)));
  socket.on('delta', (delta) => socket.to(delta.groupId).emit('delta', delta));
});
http.listen(0, '127.0.0.1', () => console.log(`port ${http.address().port}.`));
