import { git, makeRepo, previewIdIn, until, useTool, writeFiles } from '@gonggong/testkit';

const viewport = { width: 800, height: 600 };
const pointed = {
  route: '/',
  selector: 'h1',
  text: '',
  x: 0,
  y: 0,
  viewport,
  errors: [],
  failedRequests: [],
};
const note = { clientId: 'pinned', text: 'A note', pointed };

/** Two further Bots collide in two clones. */
async function collide({ team, owner, machine, groupId }) {
  const origin = makeRepo(team.folder(), { 'a.txt': 'a' });
  for (const name of ['Left', 'Right']) {
    const path = team.folder();
    git(path, 'clone', '-q', origin, '.');
    writeFiles(path, { 'a.txt': name });
    const { id: botId } = await owner.api('POST /api/bots', { name, agent: 'claude', machineId: machine.id });
    await owner.api('PUT /api/groups/:groupId/bots/:botId', { groupId, botId });
    await owner.api('PUT /api/groups/:groupId/bots/:botId/workspace/folder', { groupId, botId, path });
  }
  const found = async () => (await owner.api('GET /api/groups/:groupId/collisions', { groupId })).items[0];
  await until(found);
}

export async function setUp(scene) {
  const { owner, groupId } = scene;
  await collide(scene);
  const { id: runId } = await owner.turn(groupId, '@Left ::write a.txt Right');
  const botId = (await owner.api('GET /api/bots')).items.find(({ name }) => name === 'Right').id;
  const previewId = previewIdIn(
    await useTool(owner, groupId, 'preview_static', { dir: 'site', title: 'Site' }),
  );
  const { id: pinId } = await owner.api('POST /api/previews/:previewId/pins', { previewId, ...note });
  const continuing = { runId, botId, clientId: 'continued', text: '::say On' };
  const { id: messageId, runIds } = await owner.api('POST /api/runs/:runId/continue', continuing);
  await owner.run(runIds[0]);
  const { continues } = await owner.api('GET /api/groups/:groupId/messages/:messageId', {
    groupId,
    messageId,
  });
  return { pinId, checkpointId: continues.checkpoint.id, leftRunId: runId, rightId: botId };
}

export const routes = {
  'GET /api/groups/:groupId/collisions': 'members',
  'GET /api/groups/:groupId/checkpoints': 'members',
  'POST /api/runs/:runId/continue': [
    'members',
    ({ leftRunId, rightId }) => ({
      runId: leftRunId,
      botId: rightId,
      clientId: 'again',
      text: '::say On',
      withoutFiles: true,
    }),
  ],
  'PUT /api/daemon/checkpoints/:checkpointId': 'its machine',
  'GET /api/daemon/runs/:runId/checkpoint': 'its machine',
  'POST /api/daemon/checkouts': ['its machine', ({ leftRunId }) => ({ runId: leftRunId })],
  'GET /api/daemon/checkouts/:checkpointId': 'its machine',
  'POST /api/previews/:previewId/pins': ['members', note],
  'PATCH /api/groups/:groupId/preview-pins/:pinId': ['members', { resolved: true }],
};

export const events = { 'collisions.updated': 'members', 'preview-pin.updated': 'members' };
