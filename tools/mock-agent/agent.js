#!/usr/bin/env node
// An ACP agent with no model. It acts out the directives in the message that it is sent: `::verb argument`,
// each running to the next directive or the end of the line. See verbs.js. With none, it answers "OK".
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { verbs } from './verbs.js';

const DIRECTIVE = /(?<=^|\s)::([a-z-]+)(.*?)(?=\s::[a-z]|$)/gm;
const savedSessions = join(homedir(), '.mock-agent');
const sessions = new Map();

function open(sessionId, { cwd, mcpServers }) {
  sessions.set(sessionId, { cwd, mcpServers });
  return { sessionId };
}

async function prompt({ params: { sessionId, prompt }, client }) {
  const session = sessions.get(sessionId);
  session.controller = new AbortController();
  mkdirSync(savedSessions, { recursive: true });
  writeFileSync(join(savedSessions, sessionId), '');

  const turn = {
    ...session,
    sessionId,
    prompt,
    client,
    signal: session.controller.signal,
    update: (update) => client.notify('session/update', { sessionId, update }),
  };
  // Earlier messages are quoted in another block, and their directives are not for this turn.
  const message = prompt.findLast(({ text }) => text?.startsWith('Message from ')) ?? prompt.at(-1);
  const script = [...(message.text ?? '').matchAll(DIRECTIVE)];
  try {
    for (const [, verb, argument] of script.length > 0 ? script : [['', 'say', 'OK']]) {
      turn.signal.throwIfAborted();
      await verbs[verb](turn, argument.trim());
    }
  } catch (error) {
    if (!turn.signal.aborted) throw error;
  }
  const usage = { inputTokens: 1200, outputTokens: 40, totalTokens: 1240 };
  return { stopReason: turn.signal.aborted ? 'cancelled' : 'end_turn', usage };
}

acp
  .agent({ name: 'mock-agent' })
  .onRequest('initialize', () => ({
    protocolVersion: 1,
    agentCapabilities: {
      sessionCapabilities: { resume: {} },
      promptCapabilities: { image: true },
      mcpCapabilities: { http: true },
    },
  }))
  .onRequest('session/new', ({ params }) => open(randomUUID(), params))
  .onRequest('session/resume', ({ params }) => {
    if (!existsSync(join(savedSessions, params.sessionId)))
      throw new acp.RequestError(-32002, 'No such session');
    return open(params.sessionId, params);
  })
  .onRequest('session/prompt', prompt)
  .onNotification('session/cancel', ({ params }) => sessions.get(params.sessionId)?.controller?.abort())
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
