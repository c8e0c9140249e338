import { Team } from '@gonggong/testkit';
import { afterAll, expect, test } from 'vitest';

const team = await Team.start();
afterAll(() => team.stop());

const isAboutBots = ({ t, path }) => t === 'stale' && path === '/api/bots';

test('only those who have a Bot in their list hear that it or its machine has changed', async () => {
  const { admin } = team;
  const [member, outsider] = [await team.addUser('Ben'), await team.addUser('Cho')];
  const bystander = await outsider.listen();
  const machine = await team.addMachine();
  const { groupId, botId } = await team.addBot(machine, { members: [member] });
  const second = await admin.api('POST /api/bots', {
    name: 'Second',
    agent: 'claude',
    machineId: machine.id,
  });

  for (const change of [
    () => admin.api('PUT /api/groups/:groupId/bots/:botId', { groupId, botId: second.id }),
    () => admin.api('PATCH /api/bots/:botId', { botId, name: 'Renamed' }),
    () => admin.api('DELETE /api/bots/:botId', { botId }),
    () => machine.daemon.kill(),
  ]) {
    const listeners = [await admin.listen(), await member.listen()];
    await change();
    for (const { seen } of listeners) await seen(isAboutBots);
  }

  bystander.socket.send(JSON.stringify({ t: 'ping' }));
  await bystander.seen(({ t }) => t === 'pong');
  expect(bystander.events.filter(isAboutBots)).toEqual([]);
});
