import type * as acp from '@agentclientprotocol/sdk';
import type { Action, FileDiff } from '@gonggong/protocol';
import type { AgentProfile } from './profile.ts';

export function rawString(raw: unknown, field: string): string | undefined {
  const value = (raw as Record<string, unknown> | null | undefined)?.[field];
  return typeof value === 'string' ? value : undefined;
}

export const diffsOf = (call: acp.ToolCallUpdate): FileDiff[] =>
  (call.content ?? []).flatMap((part) =>
    part.type === 'diff' ? { path: part.path, oldText: part.oldText ?? null, newText: part.newText } : [],
  );

export const pathsOf = (call: acp.ToolCallUpdate) => [
  ...new Set([...(call.locations ?? []), ...diffsOf(call)].map(({ path }) => path)),
];

/** What ACP itself says about a tool call. Its title is never used to identify it. */
export function plainAction(call: acp.ToolCallUpdate): Action {
  const paths = pathsOf(call);
  const command = rawString(call.rawInput, 'command');
  const url = rawString(call.rawInput, 'url');
  const edits = call.kind === 'edit' || call.kind === 'delete' || call.kind === 'move';
  if (call.kind === 'execute' && command)
    return { kind: 'command', command, cwd: rawString(call.rawInput, 'cwd') };
  if (edits && paths.length > 0) return { kind: 'edit', paths, diffs: diffsOf(call) };
  if ((call.kind === 'read' || call.kind === 'search') && paths.length > 0) return { kind: 'read', paths };
  if (call.kind === 'fetch' && url) return { kind: 'fetch', url };
  return { kind: 'other', title: call.title ?? '', input: JSON.stringify(call.rawInput ?? {}) };
}

/** Any ACP v1 agent, started by a command line. */
export function plainProfile(
  agent: string,
  label: string,
  commandLine: string,
  env: NodeJS.ProcessEnv,
): AgentProfile {
  const [program, ...shellArgs] =
    process.platform === 'win32' ? ['cmd.exe', '/d', '/s', '/c'] : ['/bin/sh', '-c'];
  return {
    describe: async () => ({ agent, label, state: 'ready', login: 'unknown', enforcesTiers: false }),
    command: async ({ launch }) => ({ program, args: [...shellArgs, commandLine], cwd: launch.cwd, env }),
    toAction: plainAction,
  };
}
