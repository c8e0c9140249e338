import { type Bot, findMentions } from '@gonggong/protocol';

/** The path in `@Bot /cd path`; empty for a bare `/cd`, undefined for any other message. */
export function folderCommand(text: string, bots: Bot[]): string | undefined {
  if (bots.length === 0 || !/[/／]cd/i.test(text)) return undefined;
  let rest = text;
  for (const { start, end } of findMentions(text, bots).toReversed())
    rest = rest.slice(0, start) + rest.slice(end);
  const command = /^[/／]cd(?:\s+(.+))?$/i.exec(rest.trim());
  return command ? (command[1] ?? '') : undefined;
}
