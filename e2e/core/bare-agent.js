// An ACP v1 agent written from the specification alone, with no library and nothing optional. It acts on the last
// line of the prompt: `run COMMAND`, `edit PATH`, `hasty PATH`, `serve DIR` or `wait`. Any other line is its reply.
import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\r\n`);
const update = (update) => send({ method: 'session/update', params: { sessionId: 's', update } });
const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
let session;
let wake;
const woken = () => new Promise((resolve) => (wake = resolve));

async function isAllowed(call) {
  const options = [
    { optionId: '0', name: 'Never', kind: 'reject_always' },
    { optionId: '1', name: 'Always', kind: 'allow_always' },
    { optionId: '2', name: 'Once', kind: 'allow_once' },
  ];
  const params = { sessionId: 's', toolCall: { toolCallId: 'call', ...call }, options };
  send({ id: 'ask', method: 'session/request_permission', params });
  const { optionId } = (await woken()).outcome;
  say(`chose ${optionId}`);
  return optionId === '2';
}

const verbs = {
  async run(command) {
    if (await isAllowed({ kind: 'execute', rawInput: { command } })) execSync(command, { cwd: session.cwd });
  },
  async edit(name) {
    const path = join(session.cwd, name);
    if (await isAllowed({ kind: 'edit', locations: [{ path }] })) writeFileSync(path, 'edited\n');
  },
  hasty(name) {
    update({ sessionUpdate: 'tool_call', toolCallId: 'call', title: 'Write' });
    writeFileSync(join(session.cwd, name), 'hasty\n');
    say('written');
  },
  async serve(dir) {
    const params = { name: 'preview_static', arguments: { dir, title: 'Site' } };
    const response = await fetch(session.mcpServers[0].url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    });
    say(await response.text());
  },
  async wait() {
    say('waiting');
    await woken();
    return 'cancelled';
  },
};

const methods = {
  initialize: () => ({ protocolVersion: 1 }),
  'session/new'(params) {
    // It never said that it takes HTTP servers, so it may refuse them.
    if (params.mcpServers.length > 0 && process.argv.includes('--strict')) throw new Error('No HTTP servers');
    session = params;
    return { sessionId: 's' };
  },
  async 'session/prompt'({ prompt }) {
    const line = prompt.at(-1).text.split('\n').at(-1);
    const [, verb, argument] = /\b(run|edit|hasty|serve|wait)\b ?(.*)/.exec(line) ?? [];
    return { stopReason: (verb ? await verbs[verb](argument) : void say(line)) ?? 'end_turn' };
  },
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method || method === 'session/cancel') return wake?.(result);
  try {
    send({ id, result: await methods[method](params) });
  } catch ({ message }) {
    send({ id, error: { code: -32602, message } });
  }
});
