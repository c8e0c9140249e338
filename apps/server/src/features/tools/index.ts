import { Problem, parseInput, SERVER_TOOLS } from '@gonggong/protocol';
import type { Feature, Platform } from '../../platform/feature.ts';
import { getExecutingRun } from '../runs/runs.ts';

/** Answers the built-in tools that daemons forward. The run is the credential: it names the group and the Bot. */
export function tools({ store }: Pick<Platform, 'store'>, features: Feature[]): Feature {
  const feature: Feature = {
    routes: {
      async 'POST /api/daemon/runs/:runId/tools/:name'({ input: { runId, name, arguments: args }, machine }) {
        const run = await getExecutingRun(store.read, runId, machine.id);
        if (run.stoppedBy) throw new Problem('conflict', 'This run was stopped');
        const handle = [feature, ...features].find(({ tools }) => tools?.[name])?.tools?.[name];
        if (!handle) throw new Problem('not_found', `This server cannot do ${name}`);
        return { text: await handle({ run, input: parseInput(SERVER_TOOLS[name].input, args) } as never) };
      },
    },
  };
  return feature;
}
