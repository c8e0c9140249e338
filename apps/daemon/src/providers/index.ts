import { messageOf } from '@gonggong/protocol';
import type { Feature, Platform } from '../feature.ts';
import { type Launch, TurnFailure } from '../sessions/turn.ts';
import { type ProviderStore, providerFor } from './store.ts';

/** Points each turn at the provider that its owner chose. Keys come in through the server, and never go out. */
export function providers(store: ProviderStore, { env }: Pick<Platform, 'env'>): Feature {
  const loadImporter = () => import('../ccswitch/index.ts');
  async function point(launch: Launch, bot: { id: string; agent: string }) {
    try {
      const provider = providerFor(await store.read(), bot);
      if (!provider) return;
      const { baseUrl, apiKey, bearer, model } = provider;
      launch.provider = { baseUrl, apiKey, bearer, model };
    } catch (error) {
      throw new TurnFailure('provider_error', messageOf(error));
    }
  }
  return {
    prepareTurn: ({ start, launch }) => point(launch, start.bot),
    foreseeLaunch: ({ botId, agent, launch }) => point(launch, { id: botId, agent }),
    requests: {
      'providers.cmd': ({ command }) => store.run(command),
      async 'ccswitch.preview'({ text }) {
        const { previewImport, readCcSwitch } = await loadImporter();
        return previewImport(store, await readCcSwitch({ text }, env));
      },
      async 'ccswitch.apply'({ text, refs }) {
        const { applyImport, readCcSwitch } = await loadImporter();
        return applyImport(store, await readCcSwitch({ text }, env), refs);
      },
    },
  };
}
