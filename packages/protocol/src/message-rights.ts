import type { Group } from './web/groups.ts';
import type { Message } from './web/messages.ts';

/** Who may change a message. The server enforces these; the web app uses them to offer only what will work. */

export const mayEditMessage = ({ author, deleted }: Message, userId: string) =>
  !deleted && author.kind === 'user' && author.id === userId;

/** `answerable` are, for a Bot's message, its owner and whoever asked. Nobody moderates a direct chat. */
export const mayDeleteMessage = (
  { author }: Message,
  userId: string,
  group: Pick<Group, 'kind' | 'members'>,
  answerable: (string | undefined)[],
) =>
  (author.kind === 'user' ? author.id === userId : answerable.includes(userId)) ||
  (group.kind === 'group' &&
    group.members.some((member) => member.userId === userId && member.role === 'admin'));
