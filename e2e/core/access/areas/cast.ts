import { previewIdIn, useTool } from '@gonggong/testkit';

/** The card is posted whether or not this machine has Xvnc. */
export async function setUp({ owner, groupId }) {
  await useTool(owner, groupId, 'service_start', { name: 'gui', command: 'ls', display: true });
  return {
    windowId: previewIdIn(await useTool(owner, groupId, 'preview_gui', { service: 'gui', title: 'App' })),
  };
}

const window = ({ windowId }) => ({ previewId: windowId });

export const routes = {
  'GET /api/previews/:previewId/window': ['members', window],
  'POST /api/previews/:previewId/window/check': ['members', window],
  'POST /api/previews/:previewId/control/ask': ['members', window],
  'PUT /api/previews/:previewId/control': ['owner', window],
  'DELETE /api/previews/:previewId/control': ['members', window],
};

export const events = { 'cast.updated': 'members' };
