import * as z from 'zod';
import {
  DAEMON_TOOLS,
  DaemonToServer,
  describeTools,
  PROTOCOL_VERSION,
  SERVER_TOOLS,
  ServerToDaemon,
} from '../src/index.ts';

const schemaOf = (type: z.ZodType) => z.toJSONSchema(type, { io: 'input' });

/** The schemas' names carry the protocol version, so changing a message means choosing which version it is. */
export const generatedFiles = () => ({
  [`daemon-to-server.v${PROTOCOL_VERSION}.schema.json`]: schemaOf(DaemonToServer),
  [`server-to-daemon.v${PROTOCOL_VERSION}.schema.json`]: schemaOf(ServerToDaemon),
  'gonggong-tools.json': describeTools(SERVER_TOOLS),
  'gonggong-daemon-tools.json': describeTools(DAEMON_TOOLS),
});
