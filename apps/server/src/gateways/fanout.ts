import { pushStep, type WebEvent } from '@gonggong/protocol';
import { Sender } from 'ws';
import type { Bus, Topic } from '../platform/bus/bus.ts';

const WHOLE_TEXT = { fin: true, opcode: 1 };

/** A WebSocket frame with its header, so that each socket costs one plain write. */
export const frameOf = (events: WebEvent[]) =>
  Buffer.concat(Sender.frame(Buffer.from(JSON.stringify(events)), WHOLE_TEXT));

export interface Receiver {
  send(frame: Buffer): void;
}

interface Room {
  receivers: Set<Receiver>;
  pending: WebEvent[];
  /** Each frame moves this on by a window. */
  openAt: number;
  timer?: NodeJS.Timeout;
  unsubscribe(): void;
}

/** CPU follows the number of socket writes. Up to this rate nothing is held back. */
const FREE_WRITES_PER_S = 2000;
const WINDOW_MAX_MS = 50;
const SAMPLE_MS = 250;

/**
 * Delivers a topic's events to the sockets on this node, serialised once. Under load, a topic gets
 * a frame of deltas a window, and those that come faster merge; a run's first delta and all other events go at once.
 */
export class Fanout {
  private readonly rooms = new Map<string, Room>();
  private windowMs = 0;
  private demand = 0;
  private sampledAt = performance.now();

  constructor(private readonly bus: Bus) {}

  join(topic: Topic<WebEvent>, receiver: Receiver) {
    let room = this.rooms.get(topic);
    if (!room) {
      const unsubscribe = this.bus.subscribe(topic, (event) => room && this.enqueue(room, event));
      room = { receivers: new Set(), pending: [], openAt: 0, unsubscribe };
      this.rooms.set(topic, room);
    }
    room.receivers.add(receiver);
  }

  leave(topic: Topic<WebEvent>, receiver: Receiver) {
    const room = this.rooms.get(topic);
    room?.receivers.delete(receiver);
    if (room?.receivers.size !== 0) return;
    room.unsubscribe();
    clearTimeout(room.timer);
    this.rooms.delete(topic);
  }

  private enqueue(room: Room, event: WebEvent) {
    const now = performance.now();
    this.measure(now, room.receivers.size);
    const wasEmpty = room.pending.length === 0;
    const last = room.pending.at(-1);
    if (
      event.t === 'run.delta' &&
      last?.t === 'run.delta' &&
      last.runId === event.runId &&
      last.to === event.from
    ) {
      last.to = event.to;
      for (const step of event.steps) pushStep(last.steps, step);
    } else {
      room.pending.push(event.t === 'run.delta' ? { ...event, steps: [...event.steps] } : event);
    }
    const wait = event.t === 'run.delta' && event.from > 0 ? room.openAt - now : 0;
    if (wait >= 1) {
      if (wasEmpty) room.timer = setTimeout(() => this.flush(room), wait);
    } else {
      // The events of one commit arrive in one tick, and leave as one frame.
      queueMicrotask(() => this.flush(room));
    }
  }

  /** The window grows with the writes that sending everything at once would take. */
  private measure(now: number, writes: number) {
    this.demand += writes;
    const elapsed = now - this.sampledAt;
    if (elapsed < SAMPLE_MS) return;
    const overload = (this.demand * 1000) / elapsed / FREE_WRITES_PER_S;
    this.windowMs = overload > 1 ? Math.min(WINDOW_MAX_MS, 5 * overload) : 0;
    this.demand = 0;
    this.sampledAt = now;
  }

  private flush(room: Room) {
    if (room.pending.length === 0) return;
    clearTimeout(room.timer);
    const frame = frameOf(room.pending);
    room.pending = [];
    // A frame that came late does not hold up the next, which may be on time: only the rate is bounded.
    const now = performance.now();
    room.openAt = Math.min(Math.max(room.openAt + this.windowMs, now), now + this.windowMs);
    for (const receiver of room.receivers) receiver.send(frame);
  }
}
