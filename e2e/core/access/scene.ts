import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** In the group's name and messages, and in nothing that people outside it may see. */
export const SECRET_WORD = 'marzipan';

/** A machine that is bound and never online, so that asking it to do something does nothing. */
async function bindOffline(client) {
  const { code } = await client.api('POST /api/machines/codes');
  const machine = { name: 'Spare', os: 'linux', arch: 'x64', node: process.version };
  return client.api('POST /api/daemon/bind', { code, machineKey: randomUUID(), machine });
}

/**
 * A group with two Bots and a finished run, and what each area adds to it. `given` may bring the four
 * `clients`, and the `groupId` of a group that has all but the third, with the first as its admin.
 */
export async function buildScene(team, areas, given) {
  const { admin } = team;
  const [owner, member, outsider, spare] =
    given.clients ?? (await Promise.all(['Ana', 'Ben', 'Cho', 'Dev'].map((name) => team.addUser(name))));
  const people = { owner, member, outsider, admin };
  const sockets = Object.fromEntries(
    await Promise.all(Object.entries(people).map(async ([who, client]) => [who, await client.listen()])),
  );
  const machine = await team.addMachine(owner);
  const addBot = async (name) =>
    (await owner.api('POST /api/bots', { name, agent: 'claude', machineId: machine.id })).id;
  const [botId, helperId] = [await addBot('Bot'), await addBot('Helper')];
  const group = { name: SECRET_WORD, memberIds: [member.id, spare.id] };
  const groupId = given.groupId ?? (await owner.api('POST /api/groups', group)).id;
  for (const id of [botId, helperId])
    await owner.api('PUT /api/groups/:groupId/bots/:botId', { groupId, botId: id });
  const { id: runId, messageId } = await owner.turn(
    groupId,
    `@Bot ::write site/index.html Hello ::say ${SECRET_WORD}`,
  );

  const scene = {
    ...given,
    ...people,
    team,
    machine,
    groupId,
    botId,
    helperId,
    runId,
    messageId,
    /** Another plain member, to be promoted and removed. */
    userId: spare.id,
    machineId: (await bindOffline(owner)).machineId,
  };
  for (const { setUp } of areas) Object.assign(scene, await setUp?.(scene));

  const bearing = (token) => ({ headers: { authorization: `Bearer ${token}` } });
  const callers = {
    ...Object.fromEntries(
      Object.entries(people).map(([who, { id, cookie }]) => [who, { id, headers: { cookie } }]),
    ),
    stranger: { headers: {} },
    machine: bearing(JSON.parse(readFileSync(join(machine.home, 'binding.json'), 'utf8')).token),
    otherMachine: bearing((await bindOffline(outsider)).token),
  };
  return { callers, scene, sockets };
}
