import type * as acp from '@agentclientprotocol/sdk';
import type { PromptHistory, PromptMessage, RunStart } from '@gonggong/protocol';

/** Further lines are indented, so that no message can pass itself off as another speaker's. */
const quoted = ({ id, author, text }: PromptMessage) =>
  `[${id}] ${author}: ${text.replaceAll('\n', '\n    ')}`;

/** The context, then the message. Both begin with our words, so group text is never read as a slash command. */
export function buildPrompt({ bot, group, prompt }: RunStart, history: PromptHistory): acp.ContentBlock[] {
  const where = group.name ? `the group "${group.name}"` : 'a direct chat';
  const context = [
    `You are ${bot.name}, a Bot in ${where} of a team chat. Your final text is posted there as your reply.`,
    bot.instructions && `Your owner's instructions:\n${bot.instructions}`,
    ...prompt.notes,
    history.omitted > 0 && `${history.omitted} earlier messages are left out.`,
    history.messages.length > 0 && `Recent messages:\n${history.messages.map(quoted).join('\n')}`,
    prompt.quote && `The message below refers to:\n${quoted(prompt.quote)}`,
  ];
  return [
    { type: 'text', text: context.filter(Boolean).join('\n\n') },
    { type: 'text', text: `Message from ${prompt.message.author}:\n${prompt.message.text}` },
  ];
}
