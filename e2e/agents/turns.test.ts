import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, REAL_AGENTS, until } from '@gonggong/testkit';
import { describe, expect, test } from 'vitest';
import { startRig } from './rig.ts';

const { model, admin, machine, addBot, decide, stepsOf } = await startRig();
const post = (groupId, fields) =>
  admin.api('POST /api/groups/:groupId/messages', { groupId, clientId: randomUUID(), ...fields });
const lastRequest = (text) =>
  model.requests.findLast(({ body }) => body.includes(text) && body.includes('"tools":[{'));

describe.each(REAL_AGENTS)('%s', (agent) => {
  test('thinks, plans, edits, runs an approved command and replies; then resumes after a restart', async () => {
    const bot = await addBot(agent, { files: { 'a.txt': 'hello\n' } });
    const live = await admin.listen();
    const runId = await bot.start(
      `Teapot-${agent} ::think Let me look ::plan Edit | Check ::edit ${bot.folder}/a.txt hello => bye ` +
        '::shell cp a.txt b.txt; cat b.txt; exit 3 ::say All done',
    );
    expect((await decide(runId, 'allow')).action).toMatchObject({
      kind: 'command',
      command: 'cp a.txt b.txt; cat b.txt; exit 3',
    });

    const run = await admin.run(runId);
    expect(run).toMatchObject({
      status: 'completed',
      reply: 'All done',
      plan: [{ content: 'Edit' }, { content: 'Check' }],
    });
    expect(run.approvals).toHaveLength(1);
    expect(run.usage.outputTokens).toBeGreaterThan(0);
    expect(readFileSync(join(bot.folder, 'b.txt'), 'utf8')).toBe('bye\n');
    const steps = await stepsOf(runId);
    expect(steps.find(({ kind }) => kind === 'thought').text).toContain('Let me look');
    expect(steps.flatMap(({ tool }) => tool ?? []).slice(-2)).toMatchObject([
      { kind: 'edit', status: 'completed', diffs: [{ newText: expect.stringContaining('bye') }] },
      { kind: 'execute', status: 'failed', exitCode: 3, output: expect.stringContaining('bye') },
    ]);
    await live.seen(
      ({ seat }) =>
        seat?.config.model && seat.context?.used && seat.commands.some(({ name }) => name === 'compact'),
    );

    const warm = await bot.turn('::say Once');
    await machine.daemon.kill('SIGKILL');
    await machine.start();
    const resumed = await bot.turn(`Kettle-${agent} ::say Again`);
    expect(resumed.reply).toBe('Again');
    expect(await stepsOf(resumed.id)).toMatchObject([{ kind: 'text' }]);
    expect(lastRequest(`Kettle-${agent}`).body).toContain(`Teapot-${agent}`);
    if (agent === 'claude') {
      expect(warm.usage.costUsd).toBeLessThan(run.usage.costUsd);
      expect(resumed.usage.costUsd).toBeCloseTo(warm.usage.costUsd, 2);
    }
  });

  test('is steered, takes a model and an effort, compacts, and leaves nothing running after a stop', async () => {
    const bot = await addBot(agent, { tier: 'full' });
    const gate = join(bot.folder, 'gate');
    const waiting = await bot.start(
      `::shell touch began; until [ -e gate ]; do sleep 0.1; done ::say Unsteered`,
    );
    await until(() => existsSync(join(bot.folder, 'began')));
    await post(bot.groupId, { text: '::say Steered', appendTo: waiting });
    await until(() =>
      readFileSync(join(machine.home, 'spool', `${waiting}.jsonl`), 'utf8').includes('run.appended'),
    );
    writeFileSync(gate, '');
    expect((await admin.run(waiting)).reply).toMatch(/Steered$/);

    const wanted = { claude: 'sonnet', codex: 'gpt-6.2-sol' }[agent];
    const { runIds } = await post(bot.groupId, {
      text: `@Bot Chosen-${agent}`,
      model: wanted,
      effort: 'high',
    });
    expect(await stepsOf((await admin.run(runIds[0])).id)).toMatchObject([{ text: 'OK' }]);
    const request = JSON.parse(lastRequest(`Chosen-${agent}`).body);
    expect(request.model).toContain(wanted);
    expect(request.reasoning?.effort ?? request.output_config.effort).toBe('high');
    await bot.turn(`Unchosen-${agent}`);
    expect(JSON.parse(lastRequest(`Unchosen-${agent}`).body).model).not.toContain(wanted);
    expect((await bot.turn('/compact')).status).toBe('completed');

    const sleeper = (name) => `sh -c 'echo $$ > ${name}; exec sleep 300'`;
    const runId = await bot.start(
      `::shell (setsid ${sleeper('detached')} >/dev/null 2>&1 &); ${sleeper('child')}`,
    );
    const pidOf = (name) =>
      existsSync(join(bot.folder, name)) && Number(readFileSync(join(bot.folder, name), 'utf8'));
    const pids = [await until(() => pidOf('child')), await until(() => pidOf('detached'))];
    await admin.api('POST /api/runs/:runId/stop', { runId });
    expect((await admin.run(runId)).status).toBe('interrupted');
    expect(pids.filter(isAlive)).toEqual([]);
    expect((await stepsOf(runId)).at(-1).tool.status).toBe('failed');
  });

  test("a provider's error fails the run with its cause, and is no reply", async () => {
    const bot = await addBot(agent);
    expect(await bot.turn('::fail 400 The model is retired')).toMatchObject({
      status: 'failed',
      reply: '',
      end: { reason: 'provider_error', detail: expect.stringContaining('The model is retired') },
    });
    expect((await bot.turn('::say Back')).reply).toBe('Back');
  });
});
