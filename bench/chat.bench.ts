// What a reader's requests cost as a group's history grows tenfold, through a real server.
// Every message mentions the reader, who reads none: each is unread, and each is in their inbox.
// Each figure is the median of 100 requests. Mentions: the worst of three full-length hostile messages
// against 1,000 names, in this process.
import { findMentions, MESSAGE_MAX_CHARS } from '@gonggong/protocol';
import { Team } from '@gonggong/testkit';
import { type Figure, figure, median, time } from './measure.ts';

const SIZES = [1000, 10_000];
const SENDERS = 50;

function worstMentionsMs() {
  const names = Array.from({ length: 1000 }, (_, n) => ({ name: `${'长@'.repeat(28)}${n}` }));
  const timeOf = (piece: string) => {
    const text = `${piece.repeat(MESSAGE_MAX_CHARS / piece.length - 2)}@\``;
    const start = performance.now();
    findMentions(text, names);
    return performance.now() - start;
  };
  return Math.max(...['`', '@长 ', '@长'].map(timeOf));
}

export async function run(): Promise<Figure[]> {
  const team = await Team.start();
  try {
    const { admin } = team;
    const reader = await team.addUser('Reader');
    const { id: groupId } = await admin.api('POST /api/groups', { name: 'Busy', memberIds: [reader.id] });
    const send = () => admin.send(groupId, '@Reader have a look');
    const calls = {
      unread: () => reader.api('GET /api/read-states'),
      inbox: () => reader.api('GET /api/notifications'),
      send,
    };
    const figures = [figure('chat.mentions-worst-ms', worstMentionsMs(), 'ms')];
    let sent = 0;
    for (const size of SIZES) {
      for (; sent < size; sent += SENDERS) await Promise.all(Array.from({ length: SENDERS }, send));
      for (const [name, call] of Object.entries(calls))
        figures.push(figure(`chat.${name}-ms-at-${size}`, median(await time(100, call)), 'ms'));
    }
    return figures;
  } finally {
    await team.stop();
  }
}
