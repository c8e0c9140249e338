import { findMentions } from '@gonggong/protocol';
import { Image, Square, SquareCheck } from 'lucide-react';
import type { MarkedToken, Token } from 'marked';
import { createContext, createElement, Fragment, memo, type ReactNode, use, useRef, useState } from 'react';
import { catalogue } from '../i18n.ts';
import { Button, cx } from '../ui/index.ts';
import { type Blocks, parseBlocks, safeHref } from './blocks.ts';
import { CodeBlock } from './code.tsx';

const t = catalogue(
  { showMore: 'Show more', done: 'Done', open: 'Not done' },
  { showMore: '显示更多', done: '已完成', open: '未完成' },
);

/** Longer text shows this much more each time that the reader asks. */
const SHOWN_CHARS = 16_000;

/** The names that are marked where a text mentions them. */
export const MentionNames = createContext<{ name: string; isMe?: boolean }[]>([]);

const sequence = (parts: ReactNode[]) => createElement(Fragment, null, ...parts);
const all = (tokens: Token[] = []) => sequence(tokens.map(render));

function Mentions({ text }: { text: string }) {
  let at = 0;
  const parts = findMentions(text, use(MentionNames)).flatMap(({ target, start, end }) => {
    const before = text.slice(at, start);
    at = end;
    const look = target.isMe ? 'bg-warn-soft text-warn' : 'bg-accent-soft text-accent-ink';
    return [
      before,
      createElement('span', { className: cx('rounded px-0.5 font-medium', look) }, text.slice(start, end)),
    ];
  });
  return sequence([...parts, text.slice(at)]);
}

const words = (text: string) => (/[@＠]/.test(text) ? <Mentions text={text} /> : text);

/** CommonMark leaves `**注意：**内容` unmarked, because no space follows the punctuation. Agents write it all the time. */
const CJK_BOLD = /\*\*(?=[^*]*[\u3000-\u9FFF\uFF00-\uFFEF])([^*\s][^*]*)(?<!\s)\*\*/;

/** An entity holds no markup, so the browser's parser can safely be asked for its character. */
const decodeEntities = (text: string) =>
  text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, 'text/html').body.textContent,
  );

function link(href: string, children: ReactNode) {
  const safe = safeHref(href);
  if (!safe) return <span title={href}>{children}</span>;
  return (
    <a href={safe} title={safe} target="_blank" rel="noopener noreferrer" className="link">
      {children}
    </a>
  );
}

/** Tokens become React elements and never HTML, so nothing in a text can become markup. */
function render(any: Token): ReactNode {
  const token = any as MarkedToken;
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'paragraph':
      return <p>{all(token.tokens)}</p>;
    case 'heading':
      return createElement(`h${Math.min(6, token.depth + 2)}`, null, all(token.tokens));
    case 'blockquote':
      // A mention inside a quotation calls nobody.
      return (
        <blockquote>
          <MentionNames value={[]}>{all(token.tokens)}</MentionNames>
        </blockquote>
      );
    case 'strong':
    case 'em':
    case 'del':
      return createElement(token.type, null, all(token.tokens));
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'list':
      return createElement(
        token.ordered ? 'ol' : 'ul',
        { start: token.start === '' ? undefined : token.start },
        all(token.items),
      );
    case 'list_item':
      return <li className={token.task ? '-ml-5 list-none' : undefined}>{all(token.tokens)}</li>;
    case 'checkbox': {
      const Box = token.checked ? SquareCheck : Square;
      return (
        <Box
          role="img"
          aria-label={token.checked ? t.done : t.open}
          className="mr-1.5 inline align-[-3px] text-faint"
        />
      );
    }
    case 'code':
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0]?.toLowerCase()} />;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'table': {
      const row = (cells: typeof token.header) =>
        createElement(
          'tr',
          null,
          ...cells.map((cell) =>
            createElement(
              cell.header ? 'th' : 'td',
              { style: { textAlign: cell.align ?? 'left' } },
              all(cell.tokens),
            ),
          ),
        );
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <div tabIndex={0} className="overflow-x-auto">
          <table>
            <thead>{row(token.header)}</thead>
            <tbody>{sequence(token.rows.map(row))}</tbody>
          </table>
        </div>
      );
    }
    case 'link':
      return link(token.href, all(token.tokens));
    case 'image':
      // Fetching it would tell its host who is reading, so it is a link.
      return link(
        token.href,
        <>
          <Image className="mr-1 inline align-[-3px]" />
          {token.text || token.href}
        </>,
      );
    case 'escape':
      return token.text;
    case 'text': {
      if (token.tokens) return all(token.tokens);
      const parts = token.text.split(CJK_BOLD).map(decodeEntities);
      return sequence(parts.map((text, index) => (index % 2 ? <strong>{words(text)}</strong> : words(text))));
    }
    default:
      return createElement(
        'block' in token && token.block ? 'p' : 'span',
        { className: 'whitespace-pre-wrap' },
        token.raw.replace(/\n+$/, ''),
      );
  }
}

const Block = memo(({ token }: { token: Token }) => render(token));

/** Untrusted Markdown: no raw HTML, only web and mail links, and no image is fetched. It may still be streaming. */
export const Markdown = memo(({ text, className }: { text: string; className?: string }) => {
  const [limit, setLimit] = useState(SHOWN_CHARS);
  const blocks = useRef<Blocks>(undefined);
  blocks.current = parseBlocks(text.slice(0, limit), blocks.current);
  return (
    <div className={cx('markdown', className)}>
      {blocks.current.tokens.map((token, index) => (
        <Block key={index} token={token} />
      ))}
      {text.length > limit && (
        <Button size="sm" onClick={() => setLimit(limit + 2 * SHOWN_CHARS)}>
          {t.showMore}
        </Button>
      )}
    </div>
  );
});
