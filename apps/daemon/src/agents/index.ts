import type { Platform } from '../feature.ts';
import { plainProfile } from './plain.ts';
import type { AgentProfile } from './profile.ts';

/** The agents that this machine offers, by name. */
export function createProfiles({ env }: Pick<Platform, 'env'>): Map<string, AgentProfile> {
  const override = env.GONGGONG_ADAPTER_CMD;
  if (!override) return new Map();
  const agents = Object.entries({ claude: 'Claude Code', codex: 'Codex' });
  return new Map(agents.map(([agent, label]) => [agent, plainProfile(agent, label, override, env)]));
}
