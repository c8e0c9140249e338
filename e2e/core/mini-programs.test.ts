import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { previewIdIn, ROOT, Team, toolCall, useTool, Visitor } from '@gonggong/testkit';
import { afterAll, expect, test } from 'vitest';

// What needs the toolchain or a display is in e2e/gui/mini-program.spec.ts.

const team = await Team.start();
afterAll(() => team.stop());
const { admin } = team;
const cli = join(ROOT, 'tools/testkit/fake-wechat-cli.js');
const machine = await team.addMachine(admin, { GONGGONG_WECHAT_CLI: cli });
const dir = "Ana's 茶铺 $HOME";

async function seat(commandApproval) {
  const { groupId, botId } = await team.addBot(machine, { commandApproval: 'all' });
  const root = join(realpathSync((await admin.turn(groupId, '@Bot ::shell pwd ::result')).reply.trim()), dir);
  mkdirSync(root);
  await admin.api('PATCH /api/bots/:botId', { botId, commandApproval });
  return { groupId, root };
}

test("the phone's QR code comes from the CLI, for the page as it was typed, and survives a failed attempt", async () => {
  const { groupId, root } = await seat('all');
  const input = { dir, title: 'Tea', on: 'phone', page: '/pages/tea/tea.wxml?id=1', query: '?from=chat' };
  const viewer = await Visitor.of(
    admin,
    previewIdIn(await useTool(admin, groupId, 'preview_miniprogram', input)),
  );
  const picture = /<img src="([^"]+)"/.exec((await viewer.get('/')).text)[1];
  const code = (await viewer.get(picture)).text;
  expect(code).toContain(
    `preview --project ${root} --qr-format image --compile-condition {"pathName":"pages/tea/tea","query":"id=1&from=chat"}`,
  );

  writeFileSync(join(root, 'signed-out'), '');
  expect(await useTool(admin, groupId, 'preview_miniprogram', input)).toMatch(
    /Please log in again[\s\S]*service port/,
  );
  expect((await viewer.get(picture)).text).toBe(code);
  rmSync(join(root, 'signed-out'));
  expect(await useTool(admin, groupId, 'preview_miniprogram', { ...input, dir: '..' })).toContain(
    'not a folder inside',
  );
});

test('each way is a command to approve, and one that is denied does nothing', async () => {
  const { groupId, root } = await seat('ask');
  const commands = {
    browser: /^preview_miniprogram /,
    simulator: /cli\.js open /,
    phone: /cli\.js preview /,
  };
  for (const [on, command] of Object.entries(commands)) {
    const runId = await admin.start(groupId, toolCall('preview_miniprogram', { dir, title: 'Tea', on }));
    const [approval] = (await admin.run(runId, 'awaiting_approval')).approvals;
    expect(approval.action.command).toMatch(command);
    await admin.api('POST /api/approvals/:approvalId/decision', {
      approvalId: approval.id,
      decision: 'deny',
    });
    expect((await admin.run(runId)).reply).toContain('was not shown');
  }
  expect(existsSync(join(root, 'cli-calls'))).toBe(false);
});
