import * as z from 'zod';
import { Id, Time } from '../common.ts';
import { MCP_CONFIG_MAX_CHARS } from '../limits.ts';
import { McpOutline, McpServerName } from '../mcp-servers.ts';
import { type Endpoints, list, Nothing } from './endpoint.ts';

export const TeamMcpServer = McpOutline.extend({
  name: McpServerName,
  /** Changes with anything in its configuration, secrets included. */
  revision: Id,
  enabled: z.boolean(),
  updatedBy: Id,
  updatedAt: Time,
  /** For a stdio server, what the caller said about this revision. */
  consent: z.enum(['pending', 'accepted', 'declined']).nullable(),
});
export type TeamMcpServer = z.infer<typeof TeamMcpServer>;

const Named = z.object({ serverName: McpServerName });

export const mcpServerEndpoints = {
  'GET /api/mcp-servers': {
    summary: "The team's MCP servers, without their secrets",
    access: 'user',
    input: Nothing,
    output: list(TeamMcpServer),
  },
  'POST /api/mcp-servers': {
    summary: 'Add the servers in an mcpServers document, replacing those of the same names',
    access: 'admin',
    input: z.object({ json: z.string().max(MCP_CONFIG_MAX_CHARS) }),
    output: list(TeamMcpServer),
  },
  'PATCH /api/mcp-servers/:serverName': {
    summary: 'Turn a server on or off',
    access: 'admin',
    input: Named.extend({ enabled: z.boolean() }),
    output: Nothing,
  },
  'DELETE /api/mcp-servers/:serverName': {
    summary: 'Remove a server',
    access: 'admin',
    input: Named,
    output: Nothing,
  },
  'PUT /api/mcp-servers/:serverName/consent': {
    summary: 'Accept or decline that this revision of a stdio server runs on my machines',
    access: 'user',
    input: Named.extend({ revision: Id, accepted: z.boolean() }),
    output: Nothing,
  },
} satisfies Endpoints;
