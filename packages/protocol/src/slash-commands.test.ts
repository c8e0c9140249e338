import { expect, test } from 'vitest';
import { parseSlashCommand } from './slash-commands.ts';

const bots = [{ name: 'Build Bot' }, { name: '小助手' }];

test.each([
  ['/stop', 'stop', ''],
  ['  @build bot, /Compact  keep @小助手 out\n', 'compact', 'keep @小助手 out'],
  ['＠小助手／ｎｅｗ', 'new', ''],
  ['/new @Build Bot @小助手', 'new', ''],
])('%j is a command', (text, name, argument) => {
  expect(parseSlashCommand(text, bots)).toEqual({ name, argument });
});

test.each([
  '@Build Bot /etc/hosts',
  'try /stop',
  '`/stop`',
  '> /stop',
  '/ stop',
  '@Stranger /stop',
  '//stop',
])('%j is text', (text) => {
  expect(parseSlashCommand(text, bots)).toBeUndefined();
});
