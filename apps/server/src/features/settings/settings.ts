import { DEFAULT_SETTINGS, type Settings } from '@gonggong/protocol';
import { type Db, fromJson } from '../../platform/db/database.ts';
import type { Tx } from '../../platform/store.ts';

declare module '../../platform/db/database.ts' {
  interface Tables {
    /** `scope` is `team` or a group's id. */
    settings: { scope: string; json: string };
  }
}

declare module '../../platform/store.ts' {
  interface Hooks {
    'settings.changed': { scope: string };
  }
}

export const TEAM = 'team';
export const MINUTE_MS = 60_000;

/** The limits in force: the group's, else the team's, else the defaults. */
export async function settingsFor(db: Db, groupId = TEAM): Promise<Settings> {
  const rows = await db.selectFrom('settings').selectAll().where('scope', 'in', [TEAM, groupId]).execute();
  const of = (scope: string) =>
    fromJson<Partial<Settings>>(rows.find((row) => row.scope === scope)?.json ?? '{}');
  return { ...DEFAULT_SETTINGS, ...of(TEAM), ...of(groupId) };
}

export async function saveSettings(tx: Tx, scope: string, overrides: Partial<Settings>) {
  const json = JSON.stringify(overrides);
  await tx.db
    .insertInto('settings')
    .values({ scope, json })
    .onConflict((conflict) => conflict.column('scope').doUpdateSet({ json }))
    .execute();
  await tx.emit('settings.changed', { scope });
}
