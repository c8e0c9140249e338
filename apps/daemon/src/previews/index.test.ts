import { expect, test } from 'vitest';
import { previews } from './index.ts';

test('the daemon itself refuses a preview that the last sync did not list', async () => {
  const { commands, targets } = await previews({ home: { read: async () => undefined } }, {});
  const preview = { id: 'p1', groupId: 'g', botId: 'b', source: { kind: 'static', dir: '.' } };
  commands['previews.sync']({ previews: [preview] });
  commands['previews.sync']({ previews: [{ ...preview, id: 'p2' }] });
  for (const reach of [targets.port, targets.screenshot]) {
    await expect(async () => reach({}, { previewId: 'p1' })).rejects.toMatchObject({ code: 'forbidden' });
  }
});
