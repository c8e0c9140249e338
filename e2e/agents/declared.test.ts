import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DUMMY_KEY, startScriptedModel, Team } from '@gonggong/testkit';
import { afterAll, expect, test } from 'vitest';

const VERSION = '1.19.5';
const PACKAGE = `opencode-${process.platform}-${process.arch}`;
const cache = join(tmpdir(), `gonggong-opencode-${VERSION}`);
const opencode = join(cache, 'node_modules', PACKAGE, 'bin/opencode');
if (!existsSync(opencode))
  execFileSync('npm', ['install', '--prefix', cache, '--ignore-scripts', `${PACKAGE}@${VERSION}`]);

const [team, model] = await Promise.all([Team.start(), startScriptedModel()]);
afterAll(() => team.stop().finally(model.close));
const { admin } = team;

test('OpenCode, declared in config.json, streams a turn and asks before a command', async () => {
  const machine = await team.addMachine(admin, { GONGGONG_ADAPTER_CMD: undefined });
  await machine.daemon.kill();
  const settings = {
    model: 'scripted/model',
    permission: { '*': 'ask' },
    provider: {
      scripted: {
        npm: '@ai-sdk/anthropic',
        options: { baseURL: `${model.url}/v1`, apiKey: DUMMY_KEY },
        models: { model: {} },
      },
    },
  };
  const env = {
    OPENCODE_CONFIG_CONTENT: JSON.stringify(settings),
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    // Whatever else it would fetch ends at the scripted model.
    npm_config_registry: model.url,
    HTTPS_PROXY: model.url,
  };
  const agents = { opencode: { label: 'OpenCode', command: `"${opencode}" acp`, env } };
  writeFileSync(join(machine.home, 'config.json'), JSON.stringify({ agents }));
  await machine.start();
  const { groupId } = await team.addBot(machine, { agent: 'opencode' });
  expect(await admin.turn(groupId, '@Bot ::say Hello from OpenCode')).toMatchObject({
    status: 'completed',
    reply: 'Hello from OpenCode',
  });

  const file = join(team.folder(), 'made');
  const call = JSON.stringify({ command: `echo yes > ${file}`, description: 'Write a file' });
  const runId = await admin.start(groupId, `@Bot ::tool bash ${call} ::say Written`);
  const [approval] = (await admin.run(runId, 'awaiting_approval')).approvals;
  expect(approval.action).toMatchObject({ kind: 'command', command: `echo yes > ${file}` });
  await admin.api('POST /api/approvals/:approvalId/decision', { approvalId: approval.id, decision: 'allow' });
  expect((await admin.run(runId)).reply).toBe('Written');
  expect(readFileSync(file, 'utf8')).toBe('yes\n');
});
