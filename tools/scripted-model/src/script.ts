/**
 * A reply is scripted by directives in the latest user message: `::verb argument`, at the start of a line or after
 * a space, running to the next directive or the end of the line. In an argument that is not JSON, `\n` is a newline.
 * A message with no directive is answered "OK".
 *
 *   ::say TEXT                 stream text
 *   ::think TEXT               stream thinking
 *   ::result                   stream the text of the latest tool result
 *   ::sleep MS                 pause with the stream open
 *   ::fail STATUS [MESSAGE]    answer with an HTTP error
 *
 * Each of these ends a response with one tool call, and the script goes on when its result comes back, allowed or
 * denied. A script that ends on a tool call is followed by "Done."
 *
 *   ::shell COMMAND
 *   ::escalate COMMAND         the same, asking to run outside the agent's sandbox
 *   ::write PATH CONTENT
 *   ::edit PATH OLD => NEW     OLD is whole lines
 *   ::mcp SERVER TOOL [JSON]
 *   ::plan STEP | STEP …
 *   ::tool NAME [JSON]         any other tool, by its native name
 *
 * The place in the script is the number of tool calls in the history after that message, so the server keeps no
 * state and serves resumed sessions too. A prompt that quotes older messages runs their directives as well, unless
 * a later part of it holds the message itself.
 */
const VERBS = 'say|think|result|sleep|fail|shell|escalate|write|edit|mcp|plan|tool';
const DIRECTIVE = new RegExp(`(?<=^|\\s)::(${VERBS})(?=\\s|$)(.*?)(?=\\s::(?:${VERBS})(?:\\s|$)|$)`, 'gm');

export interface Call {
  name: string;
  input: unknown;
  namespace?: string;
  id?: string;
}
export type Move =
  { verb: 'say' | 'think' | 'result' | 'sleep' | 'fail'; text: string } | ({ verb: 'call' } & Call);

/** How one agent's own tools do each thing. */
export interface Tools {
  shell(command: string): Call[];
  escalate(command: string): Call[];
  write(path: string, content: string): Call[];
  edit(path: string, before: string, after: string): Call[];
  mcp(server: string, tool: string, input: unknown): Call[];
  plan(steps: string[]): Call[];
  tool(name: string, input: unknown): Call[];
}

export interface Entry {
  user?: string;
  call?: true;
  result?: string;
}

export const say = (text: string): Move[] => [{ verb: 'say', text }];
export const hasDirective = (text: string) => text.search(DIRECTIVE) >= 0;

export function firstWord(text: string): [string, string] {
  const [, first = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(text) ?? [];
  return [first, rest];
}

function movesOf(verb: string, argument: string, tools: Tools): Move[] {
  const text = argument.replaceAll('\\n', '\n');
  const calls = (list: Call[]) => list.map((call): Move => ({ verb: 'call', ...call }));
  switch (verb) {
    case 'shell':
    case 'escalate':
      return calls(tools[verb](text));
    case 'write':
      return calls(tools.write(...firstWord(text)));
    case 'edit': {
      const [path, change] = firstWord(text);
      const [before = '', after = ''] = change.split(' => ');
      return calls(tools.edit(path, before, after));
    }
    case 'mcp': {
      const [server, rest] = firstWord(argument);
      const [tool, json] = firstWord(rest);
      return calls(tools.mcp(server, tool, JSON.parse(json || '{}')));
    }
    case 'tool': {
      const [name, json] = firstWord(argument);
      return calls(tools.tool(name, JSON.parse(json || '{}')));
    }
    case 'plan':
      return calls(tools.plan(argument.split(/\s*\|\s*/)));
    default:
      return [{ verb: verb as Exclude<Move['verb'], 'call'>, text }];
  }
}

/** Agents, and the daemon when it explains a denial, add user text of their own inside a tag. */
const isPrompt = ({ user }: Entry) =>
  user !== undefined &&
  (hasDirective(user) || !/^\s*(<[\w-]+[ >]|<\/|\[Image|\[Request interrupted)|<gonggong-note>/.test(user));

/** The moves of the next response. */
export function nextMoves(history: Entry[], tools: Tools): Move[] {
  const start = history.findLastIndex(isPrompt);
  const script = [...(history[start]?.user ?? '').matchAll(DIRECTIVE)].flatMap(
    ([, verb = '', argument = '']) => movesOf(verb, argument.trim(), tools),
  );
  if (script.length === 0) return say('OK');

  const responses: Move[][] = [[]];
  for (const move of script) {
    responses.at(-1)?.push(move);
    if (move.verb === 'call') responses.push([]);
  }
  const moves = responses[history.slice(start).filter(({ call }) => call).length];
  if (!moves?.length) return say('Done.');
  const result = history.findLast((entry) => entry.result !== undefined)?.result || '(no result)';
  return moves.flatMap((move) => (move.verb === 'result' ? say(result) : move));
}
