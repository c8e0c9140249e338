import { readFileSync } from 'node:fs';
import type { ToolName } from '@gonggong/protocol';

/** Calls built-in tools as an agent does, at the address that the mock agent's `::mcp-url` wrote to a file. */
export function toolCaller(urlFile: string) {
  const url = readFileSync(urlFile, 'utf8');
  return async (name: ToolName, input: object) => {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
      body: JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name, arguments: input },
      }),
    });
    const body = await response.text();
    if (!body.includes('"isError":false')) throw new Error(`${name} failed: ${body}`);
    return body;
  };
}
