import type * as acp from '@agentclientprotocol/sdk';
import { clip, TOOL_OUTPUT_EDGE_CHARS, type ToolCall } from '@gonggong/protocol';
import { diffsOf, pathsOf, rawString } from '../agents/plain.ts';

const KINDS: Partial<Record<acp.ToolKind, ToolCall['kind']>> = {
  read: 'read',
  edit: 'edit',
  delete: 'edit',
  move: 'edit',
  execute: 'execute',
  search: 'search',
  fetch: 'fetch',
};

export function keepEdges(text: string): string {
  const left = text.length - 2 * TOOL_OUTPUT_EDGE_CHARS;
  if (left <= 0) return text;
  return `${clip(text, TOOL_OUTPUT_EDGE_CHARS)}\n[${left} characters left out]\n${text.slice(-TOOL_OUTPUT_EDGE_CHARS)}`;
}

/** ACP's updates are partial: a missing or null field keeps its value. */
export const mergeCall = (
  known: acp.ToolCallUpdate | undefined,
  update: acp.ToolCallUpdate,
): acp.ToolCallUpdate => ({
  ...known,
  ...Object.fromEntries(Object.entries(update).filter(([, value]) => value !== null && value !== undefined)),
  toolCallId: update.toolCallId,
});

export function toToolCall(call: acp.ToolCallUpdate): ToolCall {
  const texts = (call.content ?? []).flatMap((part) =>
    part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
  );
  const command = call.kind === 'execute' ? rawString(call.rawInput, 'command') : undefined;
  const exitCode = (call.rawOutput as { exitCode?: unknown } | null | undefined)?.exitCode;
  return {
    kind: KINDS[call.kind ?? 'other'] ?? 'other',
    title: clip(call.title ?? '', 500),
    status: call.status ?? 'pending',
    command: command && keepEdges(command),
    paths: pathsOf(call).slice(0, 100),
    diffs: diffsOf(call)
      .slice(0, 10)
      .map(({ path, oldText, newText }) => ({
        path,
        oldText: oldText && keepEdges(oldText),
        newText: keepEdges(newText),
      })),
    output: keepEdges(typeof call.rawOutput === 'string' ? call.rawOutput : texts.join('\n')) || undefined,
    exitCode: Number.isSafeInteger(exitCode) ? Number(exitCode) : undefined,
  };
}
