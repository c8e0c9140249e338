import { plainAction } from './plain.ts';
import type { AgentProfile } from './profile.ts';

/** Lets people try the flow with no login and no download. It lives in the daemon and touches nothing. */
export const demoProfile: AgentProfile = {
  describe: async () => ({
    agent: 'demo',
    label: 'Demo (scripted)',
    state: 'ready',
    login: 'ok',
    enforcesTiers: true,
  }),
  async drive() {
    const { serveDemo } = await import('./demo-agent.ts');
    return { program: serveDemo, setup: { mcpServers: [] }, toAction: plainAction };
  },
};
