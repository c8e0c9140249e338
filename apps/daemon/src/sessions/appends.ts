import type { PromptMessage } from '@gonggong/protocol';
import type { Turn } from './turn.ts';

/**
 * Messages that people add to a running turn. The server repeats each until it hears that it was taken, and makes
 * a new run of those that never were. So one is reported before the agent gets it, and is taken only once.
 */
export class Appends {
  onArrival?: () => void;
  private readonly seen = new Set<string>();
  private readonly waiting: PromptMessage[] = [];

  constructor(private readonly turn: Turn) {}

  add(message: PromptMessage) {
    if (this.seen.has(message.id)) return;
    this.seen.add(message.id);
    this.waiting.push(message);
    this.onArrival?.();
  }

  take(): PromptMessage[] {
    const messages = this.waiting.splice(0);
    for (const { id } of messages) this.turn.send({ t: 'run.appended', messageId: id });
    return messages;
  }
}
