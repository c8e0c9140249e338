import { check, messageOf } from '@gonggong/protocol';
import { dial } from '../link/dialer.ts';

const TIMEOUT_MS = 10_000;

/** Lists the built-in tools, as an agent would. */
export async function checkMcp(url: string) {
  try {
    const response = await dial(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const listed = (await response.text()).includes('ask_group_members');
    return listed ? check('mcp.ok') : check('mcp.failing', `HTTP ${response.status}`);
  } catch (error) {
    return check('mcp.failing', messageOf(error));
  }
}
