import { NAME_MAX_CHARS } from './limits.ts';
import { foldName } from './text.ts';

export interface Mention<T> {
  target: T;
  /** The span in the text, with the @ sign. */
  start: number;
  end: number;
}

const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,})/;
const QUOTATION = /^ {0,3}[>＞]/;
const CODE_SPAN = /(?<!`)(`{1,8})(?!`).+?(?<!`)\1(?!`)/g;
/** A letter of a script that puts spaces between words, a digit or an underscore. */
const WORD_CHAR = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{Nd}\p{M}_]/u;

const blank = (text: string) => '\0'.repeat(text.length);

/** The text at the same length, with code and quotations blanked out. */
function prose(text: string): string {
  let fence: string | undefined;
  const lines = text.split('\n').map((line) => {
    const mark = FENCE.exec(line)?.[1];
    if (fence) {
      if (mark?.startsWith(fence)) fence = undefined;
      return blank(line);
    }
    fence = mark;
    return mark || QUOTATION.test(line) ? blank(line) : line.replace(CODE_SPAN, blank);
  });
  return lines.join('\n');
}

/** Where the folded `name` ends, if the text spells it from `start` on. */
function endOfName(text: string, start: number, name: string): number | undefined {
  for (let end = start + 1; end <= Math.min(text.length, start + 2 * NAME_MAX_CHARS); end++) {
    const typed = foldName(text.slice(start, end));
    if (typed === name) {
      const insideWord = WORD_CHAR.test(text.charAt(end - 1)) && WORD_CHAR.test(text.charAt(end));
      return insideWord ? undefined : end;
    }
    // The last unit may still change: it can be half a pair, or await a combining mark.
    if (!name.startsWith(typed.slice(0, -1))) return undefined;
  }
  return undefined;
}

/** Every `@Name` in a message, in order. The longest name wins; of equal names, the first given. */
export function findMentions<T extends { name: string }>(text: string, targets: readonly T[]): Mention<T>[] {
  if (!/[@＠]/.test(text)) return [];
  const names = targets
    .map((target) => ({ target, name: foldName(target.name) }))
    .sort((a, b) => b.name.length - a.name.length);
  const visible = prose(text);
  const mentions: Mention<T>[] = [];
  for (const { index: start } of visible.matchAll(/[@＠](?=[^\s@＠])/g)) {
    const before = visible.charAt(start - 1);
    if (start < (mentions.at(-1)?.end ?? 0) || WORD_CHAR.test(before) || before === '/') continue;
    for (const { target, name } of names) {
      const end = endOfName(visible, start + 1, name);
      if (end === undefined) continue;
      mentions.push({ target, start, end });
      break;
    }
  }
  return mentions;
}
