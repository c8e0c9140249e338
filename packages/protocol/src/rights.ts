import type { Bot } from './web/bots.ts';
import type { Seat } from './web/groups.ts';

/** Who may do what with a Bot. The server enforces these; the web app uses them to offer only what will work. */

export const tierOf = (bot: Bot, seat?: Pick<Seat, 'tier'>) => seat?.tier ?? bot.tier;

export function mayTrigger(bot: Bot, seat: Pick<Seat, 'tier'> | undefined, userId: string): boolean {
  if (userId === bot.ownerId) return true;
  const scope = bot.triggerScope ?? (tierOf(bot, seat) === 'full' ? 'owner' : 'members');
  return scope === 'members' || (scope === 'list' && bot.triggerUserIds.includes(userId));
}

export const mayApprove = (bot: Bot, userId: string) =>
  userId === bot.ownerId || bot.delegateIds.includes(userId);
