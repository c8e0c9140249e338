import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseBlocks } from './blocks.ts';

test('Markdown that arrives in pieces parses as it does whole', () => {
  const piece = fc.constantFrom(
    'word',
    ' ',
    '\n',
    '\n\n',
    '```',
    '# ',
    '- ',
    '1. ',
    '> ',
    '**',
    '| a | b |',
    '|-|-|',
    '===',
    '中文',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), (pieces) => {
      const streamed = pieces.reduce(
        (blocks, next) => parseBlocks(blocks.text + next, blocks),
        parseBlocks(''),
      );
      expect([...streamed.tokens]).toEqual([...parseBlocks(pieces.join('')).tokens]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('text built to be slow or too deep to parse is kept, as plain text', () => {
  for (const text of [
    '*a '.repeat(5000),
    '['.repeat(4000),
    `${'>'.repeat(15_000)} deep`,
    `${'- '.repeat(7000)}deep`,
  ]) {
    const { tokens } = parseBlocks(text);
    expect(tokens.map(({ raw }) => raw).join('')).toBe(text);
    expect(tokens[0].tokens?.[0].type ?? tokens[0].type).toBe('html');
  }
});
