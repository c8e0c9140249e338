import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Team } from '@gonggong/testkit';
import { afterAll, expect, test } from 'vitest';

const team = await Team.start();
afterAll(() => team.stop());
const { admin } = team;
const machine = await team.addMachine();

test('a mention streams thinking, the plan and text, and ends as a reply', async () => {
  const { groupId } = await team.addBot(machine);
  const live = await admin.listen();
  const run = await admin.turn(groupId, '@Bot ::think Let me see ::plan +Look | >Answer ::say Hello there');

  expect(run).toMatchObject({
    status: 'completed',
    reply: 'Hello there',
    plan: [{ status: 'completed' }, {}],
  });
  const { items } = await admin.api('GET /api/runs/:runId/steps', { runId: run.id });
  expect(items.map(({ kind, text }) => [kind, text])).toEqual([
    ['thought', 'Let me see'],
    ['text', 'Hello there'],
  ]);
  await live.seen((event) => event.t === 'message.new' && event.message.text === 'Hello there');
  const streamed = live.events.flatMap((event) => (event.t === 'run.delta' ? event.steps : []));
  expect(streamed.map(({ text }) => text).join('')).toBe('Let me seeHello there');
});

test('a command waits for the owner, and the reply is the text after it', async () => {
  const { groupId } = await team.addBot(machine);
  const file = join(team.folder(), 'made');
  const runId = await admin.start(groupId, `@Bot ::say Before ::shell echo yes > ${file} ::say After`);
  const [approval] = (await admin.run(runId, 'awaiting_approval')).approvals;
  await admin.api('POST /api/approvals/:approvalId/decision', { approvalId: approval.id, decision: 'allow' });

  expect(await admin.run(runId)).toMatchObject({ reply: 'After', approvals: [{ status: 'allowed' }] });
  expect(readFileSync(file, 'utf8')).toBe('yes\n');
});

test("the process view shows an edit's diff, but not that of a private file", async () => {
  const { groupId } = await team.addBot(machine, { tier: 'full' });
  const { id: runId } = await admin.turn(groupId, '@Bot ::write a.txt open ::write .env PASS=1');
  const { items } = await admin.api('GET /api/runs/:runId/steps', { runId });
  expect(items.map(({ tool }) => tool.diffs)).toMatchObject([[{ newText: 'open' }], []]);
});

test('runs of one Bot in one group take turns, and a stop lets the next one go', async () => {
  const { groupId } = await team.addBot(machine);
  const first = await admin.start(groupId, '@Bot ::say Working ::sleep 60000');
  const second = await admin.start(groupId, '@Bot ::say Next');
  expect((await admin.run(second, 'queued')).wait).toEqual({ reason: 'bot_busy', place: 1 });
  await expect.poll(async () => (await admin.run(first, 'running')).reply).toBe('Working');

  await admin.api('POST /api/runs/:runId/stop', { runId: first });
  expect(await admin.run(first)).toMatchObject({
    status: 'interrupted',
    reply: 'Working',
    stoppedBy: admin.id,
  });
  expect((await admin.run(second)).reply).toBe('Next');
});
