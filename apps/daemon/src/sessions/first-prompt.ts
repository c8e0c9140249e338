import type * as acp from '@agentclientprotocol/sdk';
import { mayUseAgentCommand } from '@gonggong/protocol';
import type { Dialer } from '../link/dialer.ts';
import { buildPrompt, textBlock } from './prompt.ts';
import type { Session } from './session.ts';
import { type Turn, TurnFailure } from './turn.ts';

/** A model or an effort that the agent does not have is said on the card, and the turn goes on. */
export async function applyChoices({ start, transcript }: Turn, session: Session) {
  for (const name of ['model', 'effort'] as const) {
    const wanted = start.session[name];
    if (await session.choose(name, wanted)) continue;
    const used = session.config[name]?.current ?? 'its own';
    transcript.notice('agent_notice', `The agent does not offer the ${name} "${wanted}", and uses ${used}.`);
  }
}

/** What a turn opens with: the agent's own command, or the message with all that this session has not been told. */
export async function firstPrompt(turn: Turn, session: Session, dialer: Dialer): Promise<acp.ContentBlock[]> {
  const { start } = turn;
  let { history, command } = start.prompt;
  if (command) {
    if (!mayUseAgentCommand(command.name, start.requester.isOwner)) throw new TurnFailure('not_allowed');
    // It may drop the instructions from the agent's context.
    session.instructions = undefined;
    return [textBlock(`/${command.name} ${command.argument}`.trim())];
  }
  if (!session.hasHistory && start.session.expected) {
    turn.transcript.notice('new_session');
    history = await dialer
      .api('GET /api/daemon/runs/:runId/history', { runId: start.runId })
      .catch(() => history);
  }
  const { driver, takesImages } = await session.open();
  const instructions = await driver.instructions?.();
  const changed = instructions === session.instructions ? undefined : instructions;
  session.instructions = instructions;
  return [
    ...buildPrompt(start, history, changed),
    ...turn.extraPrompt.filter(({ type }) => takesImages || type !== 'image'),
  ];
}
