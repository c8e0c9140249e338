import type * as acp from '@agentclientprotocol/sdk';
import { clip, type SessionConfig } from '@gonggong/protocol';

const OPTIONS_MAX = 200;

/** ACP's category for each thing that people can choose. The options' ids differ from agent to agent. */
const CATEGORIES = { model: 'model', effort: 'thought_level' } as const;
export type ChoiceName = keyof typeof CATEGORIES;

export function findChoice(options: acp.SessionConfigOption[], name: ChoiceName) {
  const option = options.find(({ category }) => category === CATEGORIES[name]);
  if (option?.type !== 'select') return undefined;
  const offered = option.options.flatMap((entry) => ('group' in entry ? entry.options : [entry]));
  return { id: option.id, current: option.currentValue, offered };
}

export function toSessionConfig(options: acp.SessionConfigOption[]): SessionConfig {
  const describe = (name: ChoiceName) => {
    const choice = findChoice(options, name);
    const listed = choice?.offered.slice(0, OPTIONS_MAX) ?? [];
    return (
      choice && {
        current: choice.current,
        options: listed.map(({ value, name }) => ({ value, name: clip(name, 100) })),
      }
    );
  };
  return { model: describe('model'), effort: describe('effort') };
}
