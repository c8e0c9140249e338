import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generatedFiles } from '../scripts/generated-files.ts';

const DECIDE = `The wire contract has changed. If a daemon of the last release could no longer work with this
server, raise PROTOCOL_VERSION. Either way, run "npm run generate" and commit the result.`;

test.each(Object.entries(generatedFiles()))('generated/%s is what the schemas give', (name, content) => {
  const committed = JSON.parse(readFileSync(new URL(`../generated/${name}`, import.meta.url), 'utf8'));
  expect(JSON.parse(JSON.stringify(content)), DECIDE).toEqual(committed);
});
