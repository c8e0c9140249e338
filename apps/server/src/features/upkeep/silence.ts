import { type Bot, type Check, check, clip, type Run } from '@gonggong/protocol';
import { type Db, fromJson } from '../../platform/db/database.ts';

/** The reasons for a Bot's silence that the server can see by itself. */
export async function serverChecks(db: Db, bot: Bot): Promise<Check[]> {
  const [machine, seat, waiting, last] = await Promise.all([
    db.selectFrom('machines').select('revokedAt').where('id', '=', bot.machineId).executeTakeFirst(),
    db
      .selectFrom('seats')
      .select('groupId')
      .where('botId', '=', bot.id)
      .where('removedAt', 'is', null)
      .limit(1)
      .executeTakeFirst(),
    db
      .selectFrom('runs')
      .innerJoin('groups', 'groups.id', 'runs.groupId')
      .select('groups.name')
      .where('runs.botId', '=', bot.id)
      .where('runs.status', 'in', ['awaiting_approval', 'awaiting_answer'])
      .execute(),
    db
      .selectFrom('runs')
      .select(['status', 'details'])
      .where('botId', '=', bot.id)
      .orderBy('id', 'desc')
      .limit(1)
      .executeTakeFirst(),
  ]);
  const checks = waiting.map(({ name }) => check('bot.waits_for_person', name || bot.name));
  if (!seat) checks.push(check('bot.no_group'));
  if (!bot.online)
    checks.push(check(machine?.revokedAt ? 'machine.revoked' : 'machine.offline', bot.machineName));
  if (last?.status === 'failed') {
    const { end } = fromJson<Partial<Run>>(last.details);
    checks.push(check('bot.last_run_failed', clip(end?.detail ?? end?.reason ?? '', 300)));
  }
  return checks;
}
