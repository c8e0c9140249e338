import { once } from 'node:events';
import { createServer } from 'node:http';
import { callTool, REAL_AGENTS, until } from '@gonggong/testkit';
import { afterAll, describe, expect, test } from 'vitest';
import { startRig } from './rig.ts';

// The owner's environment names a proxy that notes every request and forwards none.
const proxied = [];
const proxy = createServer((request, response) => {
  proxied.push(request.url);
  response.writeHead(502).end();
}).on('connect', (request, socket) => {
  proxied.push(request.url);
  socket.destroy();
});
await once(proxy.listen(0, '127.0.0.1'), 'listening');
afterAll(() => void proxy.close());
const proxyUrl = `http://127.0.0.1:${proxy.address().port}`;
const { admin, addBot } = await startRig({
  HTTP_PROXY: proxyUrl,
  http_proxy: proxyUrl,
  HTTPS_PROXY: proxyUrl,
});

const ask = callTool('ask_group_members', {
  questions: [{ type: 'single', title: 'Which?', options: ['Red', 'Blue'] }],
});
const cardOf = (runId) =>
  until(
    async () => (await admin.api('GET /api/runs/:runId/questions', { runId })).items[0],
    'a question card',
  );
const answer = ({ id }, ...answers) =>
  admin.api('POST /api/questions/:questionId/answer', { questionId: id, answers });

describe.each(REAL_AGENTS)('%s', (agent) => {
  test('calls tools unasked and past a proxy, waits for an answer, and gives a question up on a stop', async () => {
    const bot = await addBot(agent);
    await admin.send(bot.groupId, '部署在星期五');
    const found = await bot.turn(`${callTool('search_messages', { query: '星期五' })} ::result`);
    expect(found).toMatchObject({ reply: expect.stringContaining('部署在星期五'), approvals: [] });
    expect((await bot.turn(`${callTool('get_run', { run: 'none' })} ::result`)).reply).toContain(
      'no run none',
    );

    const asking = await bot.start(`${ask} ::result`);
    await answer(await cardOf(asking), { choices: ['Blue'] });
    expect(await admin.run(asking)).toMatchObject({
      reply: expect.stringContaining('A: Blue'),
      approvals: [],
    });

    const stopped = await bot.start(`${ask} ::result`);
    await cardOf(stopped);
    await admin.api('POST /api/runs/:runId/stop', { runId: stopped });
    expect((await admin.run(stopped)).status).toBe('interrupted');
    expect((await cardOf(stopped)).status).toBe('void');
    expect(proxied.filter((url) => /127\.0\.0\.1|localhost/.test(url))).toEqual([]);
  });
});

test("Claude's own question form is a card", async () => {
  const bot = await addBot('claude');
  const options = [
    { label: 'Red', description: 'Warm' },
    { label: 'Blue', description: 'Cool' },
  ];
  const input = { questions: [{ question: 'Which colour?', header: 'Colour', multiSelect: false, options }] };
  const runId = await bot.start(`::tool AskUserQuestion ${JSON.stringify(input)} ::result`);
  const card = await cardOf(runId);
  expect(card.questions).toMatchObject([{ type: 'single', options: ['Red: Warm', 'Blue: Cool'] }]);
  await answer(card, { choices: ['Blue: Cool'], text: 'Navy' });
  expect((await admin.run(runId)).reply).toMatch(/Which colour\?.*Blue.*Navy/s);
});

test("Codex's own question form is a card, and since Codex does not wait, the answer reaches it later", async () => {
  const bot = await addBot('codex');
  const input = { questions: [{ title: 'Which colour?', options: ['Red', 'Blue'] }] };
  const runId = await bot.start(
    `::tool request_user_input_async ${JSON.stringify(input)} ::sleep 1000 ::say Meanwhile`,
  );
  const card = await cardOf(runId);
  expect(card.questions).toMatchObject([{ type: 'single', title: expect.stringContaining('Which colour?') }]);
  await admin.run(runId);
  const { lateRunId } = await answer(card, { text: 'Navy ::say Navy it is' });
  expect((await admin.run(lateRunId)).reply).toBe('Navy it is');
});
