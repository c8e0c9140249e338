import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from '@gonggong/testkit';
import { expect, test } from 'vitest';
import { startRig } from './rig.ts';

const { admin, addBot, modelSaw } = await startRig();

test.each(['claude', 'codex'])(
  '%s sees an attached image, and its turn has a receipt and an undo',
  async (agent) => {
    const { groupId, folder, turn } = await addBot(agent, { tier: 'full', files: { 'a.txt': 'old\n' } });
    const run = await turn('::edit a.txt old => new ::shell echo made > b.txt; exit 3 ::say Done');
    const runId = run.id;
    expect((await admin.api('GET /api/runs/:runId/changes', { runId })).items).toMatchObject([
      { path: 'a.txt' },
      { path: 'b.txt' },
    ]);
    expect((await admin.api('GET /api/runs/:runId/receipt', { runId })).commands).toMatchObject([
      { command: expect.stringContaining('echo made'), exitCode: 3 },
    ]);
    await admin.api('POST /api/runs/:runId/undo', { runId });
    expect([readdirSync(folder), readFileSync(join(folder, 'a.txt'), 'utf8')]).toEqual([['a.txt'], 'old\n']);

    const headers = { 'content-type': 'application/octet-stream' };
    const uploaded = await admin.fetch({
      method: 'POST',
      path: `/api/groups/${groupId}/attachments?name=a.png`,
      headers,
      body: PNG,
    });
    const attachmentIds = [(await uploaded.json()).id];
    const { runIds } = await admin.api('POST /api/groups/:groupId/messages', {
      groupId,
      clientId: 'image',
      text: '@Bot Look',
      attachmentIds,
    });
    expect((await admin.run(runIds[0])).status).toBe('completed');
    expect(modelSaw(PNG.toString('base64'))).toBe(true);
  },
);
