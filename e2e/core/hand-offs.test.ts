import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFinal } from '@gonggong/protocol';
import { callTool, Team, until } from '@gonggong/testkit';
import { afterAll, expect, test } from 'vitest';

const team = await Team.start();
afterAll(() => team.stop());
const { admin } = team;
const [machine, ana] = await Promise.all([team.addMachine(), team.addUser('Ana')]);
const bots = {};
for (const name of ['A', 'B', 'C', 'Private']) {
  const triggerScope = name === 'Private' ? 'owner' : null;
  bots[name] = (
    await admin.api('POST /api/bots', { name, triggerScope, agent: 'claude', machineId: machine.id })
  ).id;
}
const { id: groupId } = await admin.api('POST /api/groups', {
  name: 'Relay',
  botIds: Object.values(bots),
  memberIds: [ana.id],
});

const handOff = (bot, task) => callTool('hand_off', { bot, task });
const runsSince = async (first) =>
  (await admin.api('GET /api/groups/:groupId/runs', { groupId })).items
    .filter(({ createdAt, id }) => id === first.id || createdAt > first.createdAt)
    .reverse();

/** Every run that follows from a first one, once all have ended, with their hand-offs. */
async function allOf(firstId) {
  const first = await admin.run(firstId);
  const runs = await until(async () => {
    const since = await runsSince(first);
    return since.every(({ status }) => isFinal(status)) && since;
  }, 'the chain to end');
  const lists = await Promise.all(
    runs.map(({ id: runId }) => admin.api('GET /api/runs/:runId/hand-offs', { runId })),
  );
  return { runs, handOffs: lists.flatMap(({ items }) => items) };
}

test("a task starts when the turn completes, once, with the first person's rights", async () => {
  const task = handOff('@b', '::prompt');
  const { runs, handOffs } = await allOf(await ana.start(groupId, `@A ${task} ${task} ::result`));
  expect(runs).toMatchObject([
    { botId: bots.A },
    { botId: bots.B, requesterId: ana.id, status: 'completed' },
  ]);
  expect(handOffs).toMatchObject([{ status: 'started', messageId: runs[1].messageId }]);
  expect((await admin.run(runs[1].id)).reply).toMatch(
    /handed to you, for Ana.*Message from A:\\n@B ::prompt"/,
  );
});

test.each([
  ['A', 'You cannot hand off to yourself'],
  ['Nobody', 'Its other Bots: '],
  ['Private', 'may not trigger Private'],
])('a hand-off to %s is refused, and the agent is told why', async (bot, cause) => {
  const run = await ana.turn(groupId, `@A ${handOff(bot, 'Do it')} ::result`);
  expect(run.reply).toContain(cause);
  expect((await allOf(run.id)).runs).toHaveLength(1);
});

test('a mention in a reply starts nothing, and neither does the hand-off of a turn that fails', async () => {
  const said = await ana.turn(groupId, '@A ::raw "\\u0040B go"');
  expect(said.reply).toBe('@B go');
  await ana.turn(groupId, `@A ${handOff('B', 'Do it')} ::fail -32603 Broken`);
  const { runs, handOffs } = await allOf(said.id);
  expect(runs.map(({ botId }) => botId)).toEqual([bots.A, bots.A]);
  expect(handOffs).toMatchObject([{ status: 'cancelled' }]);
});

test("a secret of the machine is masked in a tool's arguments too", async () => {
  const { token } = JSON.parse(readFileSync(join(machine.home, 'binding.json'), 'utf8'));
  const { runs } = await allOf(await ana.start(groupId, `@A ${handOff('B', `Use ${token}`)}`));
  const task = await ana.api('GET /api/groups/:groupId/messages/:messageId', {
    groupId,
    messageId: runs[1].messageId,
  });
  expect(task.text).toBe(`@B Use ${'*'.repeat(token.length)}`);
});

test('a cycle stops at three hops, and the card says so', async () => {
  const script = ['B', 'A', 'B', 'A', 'B'].reduceRight(
    (task, bot) => `${handOff(bot, task)} ::result`,
    'Done',
  );
  const { runs, handOffs } = await allOf(await ana.start(groupId, `@A ${script}`));
  expect(runs.map(({ botId }) => botId)).toEqual([bots.A, bots.B, bots.A, bots.B]);
  expect(handOffs.at(-1)).toMatchObject({ runId: runs[3].id, status: 'over_hops', limit: 3 });
  expect((await admin.run(runs[3].id)).reply).toContain('at most 3 hand-offs in a row');
});

test('a fan-out stops at eight runs, and the cards say so', async () => {
  const spread = (from, depth) =>
    depth === 0
      ? 'Done'
      : ['A', 'B', 'C']
          .flatMap((bot) => (bot === from ? [] : handOff(bot, spread(bot, depth - 1))))
          .join(' ');
  const { runs, handOffs } = await allOf(await ana.start(groupId, `@A ${spread('A', 3)}`));
  expect(runs).toHaveLength(8);
  expect(handOffs).toContainEqual(expect.objectContaining({ status: 'over_runs', limit: 8 }));
});

test('stopping one run ends the chain, with those beside it and what they had promised', async () => {
  const busy = `${handOff('A', 'More')} ::sleep 600000`;
  const first = await ana.turn(groupId, `@A ${handOff('B', busy)} ${handOff('C', busy)}`);
  const [, b, c] = await runsSince(first);
  await until(
    async () => (await admin.api('GET /api/runs/:runId/hand-offs', { runId: c.id })).items[0],
    'a promise',
  );
  await admin.api('POST /api/runs/:runId/stop', { runId: b.id });

  const { runs, handOffs } = await allOf(first.id);
  expect(runs.map(({ status }) => status)).toEqual(['completed', 'interrupted', 'interrupted']);
  expect(handOffs.at(-1)).toMatchObject({ runId: c.id, status: 'cancelled' });
});
