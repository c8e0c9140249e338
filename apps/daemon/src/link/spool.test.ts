import { appendFileSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { SPOOL_MAX_CHARS, Spool } from './spool.ts';

const text = (text) => ({ t: 'run.event', event: { kind: 'text', step: 0, offset: 0, text } });

function open(dir = mkdtempSync(join(tmpdir(), 'spool-'))) {
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const sent = [];
  return {
    dir,
    sent,
    spool: new Spool(dir, (json) => sent.push(JSON.parse(json)), pino({ enabled: false })),
  };
}

test('what is not acknowledged is sent again, and a run is accepted once', () => {
  const { dir, sent, spool } = open();
  const run = spool.accept('run');
  run.send(text('a'));
  run.send({ t: 'run.done', reason: 'answered', prompted: true });
  spool.acknowledge('run', 1);
  spool.resend();
  expect(sent.map(({ seq }) => seq)).toEqual([1, 2, 2]);
  spool.acknowledge('run', 2);
  expect([readdirSync(dir), spool.runIds(), spool.accept('run')]).toEqual([[], [], undefined]);
});

test('after a crash in the middle of a line, the run ends as interrupted, once', async () => {
  const { dir, spool } = open();
  spool.accept('run').send(text('kept'));
  appendFileSync(join(dir, 'run.jsonl'), '{"t":"run.ev');
  await open(dir).spool.endInterrupted();
  const { sent, spool: third } = open(dir);
  await third.endInterrupted();
  third.resend();
  expect(sent).toMatchObject([text('kept'), { t: 'run.done', reason: 'daemon_restarted' }]);
});

test('a full spool drops nothing, and has room again after an acknowledgement', async () => {
  const { sent, spool } = open();
  const run = spool.accept('run');
  expect(run.room()).toBeUndefined();
  run.send(text('x'.repeat(SPOOL_MAX_CHARS)));
  run.send(text('more'));
  const room = run.room();
  expect([room, sent.length]).toEqual([expect.any(Promise), 2]);
  spool.acknowledge('run', 1);
  await room;
});
