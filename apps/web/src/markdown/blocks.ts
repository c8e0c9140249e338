import { Lexer, type Token } from 'marked';

/** Parsing a block's inline marks can take quadratic time, so a longer block is shown as plain text. */
const INLINE_MAX_CHARS = 5000;
/** The same holds for a shorter block with very many marks. */
const INLINE_MAX_MARKS = 400;

class BoundedLexer extends Lexer {
  override inlineTokens(source: string, tokens: Token[] = []) {
    const plain =
      source.length > INLINE_MAX_CHARS || (source.match(/[*_~[<`]/g)?.length ?? 0) > INLINE_MAX_MARKS;
    if (!plain) return super.inlineTokens(source, tokens);
    tokens.push({ type: 'html', raw: source, text: source, pre: false, block: false });
    return tokens;
  }
}

export interface Blocks {
  text: string;
  tokens: Token[];
}

function lex(text: string): Token[] {
  try {
    return new BoundedLexer({ gfm: true, breaks: true }).lex(text);
  } catch {
    // Quotations or lists nested thousands deep overflow the stack.
    return [{ type: 'html', raw: text, text, pre: false, block: true }];
  }
}

/** When `text` continues `earlier`, only its last blocks are parsed again; the others keep their identity. */
export function parseBlocks(text: string, earlier?: Blocks): Blocks {
  if (earlier?.text === text) return earlier;
  // New text can join the last block to the one before it, across a blank line.
  const settled = earlier?.tokens.slice(0, -3) ?? [];
  const head = settled.map(({ raw }) => raw).join('');
  // A link's definition may be far from its use.
  if (!text.startsWith(head) || text.includes(']:')) return { text, tokens: lex(text) };
  return { text, tokens: [...settled, ...lex(text.slice(head.length))] };
}

/** The address if following it can only open a page or a mail. */
export function safeHref(href: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(href) ? href : undefined;
}
