import type { Feature, Platform } from '../../platform/feature.ts';
import { limitFailures } from '../../platform/rate-limits.ts';
import { bindMachine, createBindingCode } from './binding.ts';
import { getOwnMachine, toMachine, updateMachine } from './machines.ts';
import { markOffline, revokeMachine, SILENCE_DEADLINE } from './presence.ts';
import { migrations } from './tables.ts';

export function machines({ store, origin }: Pick<Platform, 'store' | 'origin'>): Feature {
  return {
    migrations,
    deadlines: { [SILENCE_DEADLINE]: (tx, machineId) => markOffline(tx, machineId) },
    reports: {
      'agents.update': (tx, machine, { agents }) =>
        updateMachine(tx, machine.id, { agents: JSON.stringify(agents) }),
    },
    routes: {
      async 'GET /api/machines'({ user }) {
        const rows = await store.read
          .selectFrom('machines')
          .selectAll()
          .where('ownerId', '=', user.id)
          .where('revokedAt', 'is', null)
          .orderBy('id')
          .execute();
        return { items: rows.map(toMachine) };
      },
      async 'POST /api/machines/codes'({ user }) {
        const { code, expiresAt } = await store.write((tx) => createBindingCode(tx, user.id));
        return { code, expiresAt, command: `gonggong connect ${origin()} ${code} --run` };
      },
      'PATCH /api/machines/:machineId': ({ input: { machineId, name }, user }) =>
        store.write(async (tx) => {
          await getOwnMachine(tx.db, machineId, user.id);
          await updateMachine(tx, machineId, { name });
          return {};
        }),
      'DELETE /api/machines/:machineId': ({ input: { machineId }, user }) =>
        store.write(async (tx) => {
          await getOwnMachine(tx.db, machineId, user.id);
          await revokeMachine(tx, machineId);
          return {};
        }),
      'POST /api/daemon/bind': ({ input, request }) =>
        limitFailures(store, [{ key: `bind:${request.ip}`, max: 20, windowMs: 5 * 60_000 }], () =>
          store.write((tx) => bindMachine(tx, input)),
        ),
    },
  };
}
