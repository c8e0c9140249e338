import { z } from 'zod';
import { DaemonToServer, PROTOCOL_VERSION, ServerToDaemon } from '../src/index.ts';

const schemaOf = (type: z.ZodType) => z.toJSONSchema(type, { io: 'input' });

/** The schemas' names carry the protocol version, so changing a message means choosing which version it is. */
export const generatedFiles = () => ({
  [`daemon-to-server.v${PROTOCOL_VERSION}.schema.json`]: schemaOf(DaemonToServer),
  [`server-to-daemon.v${PROTOCOL_VERSION}.schema.json`]: schemaOf(ServerToDaemon),
});
