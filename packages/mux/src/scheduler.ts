import type { TunnelStream } from './stream.ts';
import { SendWindow } from './window.ts';

export const DATA_FRAME_BYTES = 16 * 1024;
/** Streams that have sent this much are all downloads, and take equal turns. */
const BULK_BYTES = 256 * 1024;
/** A stream that had nothing to say for this long, such as a hot-reload socket, counts as new. */
const QUIET_MS = 500;

/** Decides whose data goes next: the least-served stream's, and each stream's first frame's worth at once. */
export class Scheduler {
  private readonly window: SendWindow;
  private readonly ready = new Set<TunnelStream>();
  private running = false;

  constructor(
    private readonly send: (stream: TunnelStream, bytes: Buffer) => void,
    private readonly now: () => number,
  ) {
    this.window = new SendWindow(now);
  }

  add(stream: TunnelStream) {
    if (!stream.outgoing || stream.credit <= 0) return;
    if (!this.ready.has(stream) && this.now() - stream.servedAt > QUIET_MS) stream.served = 0;
    this.ready.add(stream);
    this.run();
  }

  remove(stream: TunnelStream) {
    this.ready.delete(stream);
  }

  acknowledged(bytes: number) {
    this.window.acknowledged(bytes);
    this.run();
  }

  private run() {
    if (this.running) return;
    this.running = true;
    try {
      for (let stream = this.next(); stream; stream = this.next()) this.sendFrame(stream);
    } finally {
      this.running = false;
    }
  }

  private next() {
    let least: TunnelStream | undefined;
    for (const stream of this.ready) if (!least || stream.served < least.served) least = stream;
    return least && (least.served < DATA_FRAME_BYTES || this.window.isOpen) ? least : undefined;
  }

  private sendFrame(stream: TunnelStream) {
    const { outgoing } = stream;
    this.ready.delete(stream);
    if (!outgoing) return;
    const bytes = outgoing.bytes.subarray(0, Math.min(DATA_FRAME_BYTES, stream.credit));
    outgoing.bytes = outgoing.bytes.subarray(bytes.length);
    stream.credit -= bytes.length;
    stream.served = Math.min(BULK_BYTES, stream.served + bytes.length);
    stream.servedAt = this.now();
    this.window.sent(bytes.length);
    this.send(stream, bytes);
    if (outgoing.bytes.length > 0) return this.add(stream);
    stream.outgoing = undefined;
    outgoing.done();
  }
}
