// `GET /api/search` and pages of history over HTTP, one request at a time, with 1,000,000 messages in one group and
// 50,000 more in 50 others (see seed.ts). Each figure is the p95 of 60 requests that differ in their words or
// their place. "Everywhere" is someone in all 51 groups; "outsider" is in three small ones, 0.3% of the data.
import type { Input } from '@gonggong/protocol';
import { Client, PASSWORD } from '@gonggong/testkit';
import { CHINESE, chatter, ENGLISH } from './chatter.ts';
import { type Figure, figure, percentile, time } from './measure.ts';
import { startSeeded } from './seed.ts';

const REQUESTS = 60;

export async function run(): Promise<Figure[]> {
  const { team, big, authors, outsider, from, until } = await startSeeded();
  try {
    const { admin } = team;
    const { groupId, marks } = big;
    const figures: Figure[] = [];
    const measure = async (name: string, call: (n: number) => Promise<unknown>) => {
      await call(REQUESTS);
      figures.push(figure(`search.${name}.p95`, percentile(await time(REQUESTS, call), 95), 'ms'));
    };
    const common = (n: number) => ENGLISH[n % 30] ?? '';
    const rare = (n: number) => ENGLISH[40_000 + n] ?? '';
    const day = (n: number) => Math.round(from + ((until - from) * n) / (REQUESTS + 1));
    const searches: Record<string, (n: number) => Input<'GET /api/search'>> = {
      common: (n) => ({ q: common(n) }),
      rare: (n) => ({ q: rare(n) }),
      absent: (n) => ({ q: `${common(n)} qx${n}` }),
      prefix: (n) => ({ q: (ENGLISH[100 + n] ?? '').slice(0, 1 + (n % 3)) }),
      'three-words': (n) => ({ q: `${common(n)} ${common(n + 7)} ${ENGLISH[50 + n]}` }),
      path: (n) => ({ q: `src/${common(n)}/${common(n + 3)}.ts` }),
      'chinese-common': (n) => ({ q: CHINESE[n % 20] ?? '' }),
      'chinese-phrase': (n) => ({ q: `${CHINESE[n % 20]}${CHINESE[(n * 7) % 19]}${CHINESE[n % 11]}` }),
      'chinese-rare': (n) => ({ q: CHINESE[15_000 + n] ?? '' }),
      'rare-author': (n) => ({ q: common(n), authorId: authors[0]?.id }),
      'old-day': (n) => ({ q: common(n), since: day(n), until: day(n) + 86_400_000 }),
    };
    const clients = { everywhere: admin, outsider: await new Client(team.url).login(outsider, PASSWORD) };
    for (const [who, client] of Object.entries(clients)) {
      const { items } = await client.api('GET /api/search', { q: 'the' });
      if (items.length < 20) throw new Error(`The commonest word gives only ${items.length} results`);
      for (const [name, input] of Object.entries(searches))
        await measure(`${who}.${name}`, (n) => client.api('GET /api/search', input(n)));
    }
    await measure('history-page', (n) =>
      admin.api('GET /api/groups/:groupId/messages', { groupId, before: marks[n + 1] }),
    );
    const nextText = chatter();
    await measure('send-and-index', () => admin.send(groupId, nextText()));
    return figures;
  } finally {
    await team.stop();
  }
}
