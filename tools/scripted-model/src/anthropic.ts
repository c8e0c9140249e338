import { type Content, type ModelApi, newId, TITLE, TOKENS, textOf, wordsOf } from './api.ts';
import { type Entry, hasDirective, nextMoves, say, type Tools } from './script.ts';

interface Block {
  type: string;
  text?: string;
  content?: Content;
}
export interface MessagesBody {
  model: string;
  tools?: unknown[];
  output_config?: { format?: unknown };
  messages: { role: string; content: string | Block[] }[];
}

const tools: Tools = {
  shell: (command) => [{ name: 'Bash', input: { command, description: 'Run the scripted command' } }],
  escalate: (command) => [{ name: 'Bash', input: { command, dangerouslyDisableSandbox: true } }],
  write: (file_path, content) => [{ name: 'Write', input: { file_path, content } }],
  edit: (file_path, old_string, new_string) => [
    { name: 'Read', input: { file_path } },
    { name: 'Edit', input: { file_path, old_string, new_string } },
  ],
  mcp: (server, tool, input) => [{ name: `mcp__${server}__${tool}`, input }],
  plan: (steps) => steps.map((subject) => ({ name: 'TaskCreate', input: { subject, description: subject } })),
  tool: (name, input) => [{ name, input }],
};

function entriesOf(role: string, { type, text = '', content }: Block): Entry[] {
  if (type === 'tool_use') return [{ call: true }];
  if (type === 'tool_result') return [{ result: textOf(content) }];
  if (type !== 'text' || role === 'assistant') return [];
  // A message sent mid-turn may arrive with the system role.
  return role === 'user' || hasDirective(text) ? [{ user: text }] : [];
}

export const messageFor = ({ model }: MessagesBody) => ({
  id: newId('msg'),
  type: 'message',
  role: 'assistant',
  model,
  usage: { input_tokens: TOKENS.input, output_tokens: 1 },
});

/** Anthropic Messages, as Claude Code uses it. */
export const anthropic: ModelApi<MessagesBody> = {
  moves(body) {
    if (!body.tools?.length) return body.output_config?.format ? TITLE : say('OK');
    const history = body.messages.flatMap(({ role, content }) =>
      (typeof content === 'string' ? [{ type: 'text', text: content }] : content).flatMap((block) =>
        entriesOf(role, block),
      ),
    );
    return nextMoves(history, tools);
  },

  async stream(body, moves, { send, pause }) {
    send('message_start', { message: { ...messageFor(body), content: [], stop_reason: null } });
    let index = 0;
    const block = (content_block: object, deltas: object[]) => {
      send('content_block_start', { index, content_block });
      for (const delta of deltas) send('content_block_delta', { index, delta });
      send('content_block_stop', { index: index++ });
    };
    for (const move of moves) {
      if (move.verb === 'sleep') await pause(Number(move.text));
      if (move.verb === 'say')
        block(
          { type: 'text', text: '' },
          wordsOf(move.text).map((text) => ({ type: 'text_delta', text })),
        );
      if (move.verb === 'think') {
        const deltas = wordsOf(move.text).map((thinking) => ({ type: 'thinking_delta', thinking }));
        block({ type: 'thinking', thinking: '', signature: '' }, [
          ...deltas,
          { type: 'signature_delta', signature: 'c2NyaXB0ZWQ=' },
        ]);
      }
      if (move.verb === 'call') {
        block({ type: 'tool_use', id: newId('toolu'), name: move.name, input: {} }, [
          { type: 'input_json_delta', partial_json: JSON.stringify(move.input) },
        ]);
      }
    }
    const stop_reason = moves.at(-1)?.verb === 'call' ? 'tool_use' : 'end_turn';
    send('message_delta', {
      delta: { stop_reason, stop_sequence: null },
      usage: { output_tokens: TOKENS.output },
    });
    send('message_stop', {});
  },
};
