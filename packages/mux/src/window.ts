const MIN_BYTES = 32 * 1024;
const INITIAL_BYTES = 128 * 1024;
const MAX_BYTES = 16 * 1024 * 1024;
/** The window grows while data queues for less than this, and shrinks while it queues for more than that. */
const GROW_BELOW_MS = 12;
const SHRINK_ABOVE_MS = 20;
const TARGET_MS = (GROW_BELOW_MS + SHRINK_ABOVE_MS) / 2;
const EMPTY_BELOW_MS = 4;
/** One late acknowledgement is a busy process, not a queue: the quickest of this many counts. */
const SAMPLES = 3;

/**
 * How much data may be unacknowledged on the connection: enough to fill the link, and so little more
 * that a small reply does not wait behind a download. Round trips above the shortest one are queueing.
 */
export class SendWindow {
  size = INITIAL_BYTES;
  private sentBytes = 0;
  private ackedBytes = 0;
  private readonly unacked: { upTo: number; at: number; full: boolean }[] = [];
  private readonly samples: number[] = [];
  private shortestMs = Number.POSITIVE_INFINITY;
  private hasQueued = false;

  constructor(private readonly now: () => number) {}

  get isOpen() {
    return this.sentBytes - this.ackedBytes < this.size;
  }

  sent(bytes: number) {
    this.sentBytes += bytes;
    const full = this.sentBytes - this.ackedBytes > this.size / 2;
    this.unacked.push({ upTo: this.sentBytes, at: this.now(), full });
  }

  acknowledged(bytes: number) {
    this.ackedBytes = Math.min(this.sentBytes, this.ackedBytes + bytes);
    const pending = this.unacked.findIndex(({ upTo }) => upTo > this.ackedBytes);
    const last = this.unacked.splice(0, pending < 0 ? this.unacked.length : pending).at(-1);
    if (!last) return;
    if (this.samples.push(this.now() - last.at) > SAMPLES) this.samples.shift();
    const roundTripMs = Math.min(...this.samples);
    // If even the smallest window seems to queue, the path itself has become longer.
    this.shortestMs = this.size === MIN_BYTES ? roundTripMs : Math.min(this.shortestMs, roundTripMs);
    const queuedMs = roundTripMs - this.shortestMs;

    // Summed over a round trip, this goes half of the way to the window that would queue for the target.
    let gain = (TARGET_MS - queuedMs) / roundTripMs / 2;
    if (queuedMs > SHRINK_ABOVE_MS) this.hasQueued = true;
    else if (queuedMs >= GROW_BELOW_MS || !last.full) return;
    else if (queuedMs < EMPTY_BELOW_MS || !this.hasQueued) gain = 1;
    this.size = Math.max(MIN_BYTES, Math.min(MAX_BYTES, this.size + bytes * Math.min(1, gain)));
  }
}
