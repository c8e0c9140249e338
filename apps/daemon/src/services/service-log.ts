import { EventEmitter, once } from 'node:events';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { cleanText, type ServiceOutput } from '@gonggong/protocol';

const KEPT_CHARS = 256 * 1024;
const PARTIAL_LINE_MS = 300;

/** The latest output of one start of a service, as plain text. */
export class ServiceLog {
  private text = '';
  private dropped = 0;
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(private readonly id: number) {}

  /** Takes whole lines where it can, so that no escape sequence or secret is cut in two. */
  record(output: Readable) {
    let partial = '';
    const flush = () => {
      this.append(partial);
      partial = '';
    };
    const timer = setTimeout(flush, PARTIAL_LINE_MS).unref();
    output
      .setEncoding('utf8')
      .on('end', flush)
      .on('data', (chunk: string) => {
        const text = partial + chunk;
        const end = text.length > KEPT_CHARS ? text.length : text.lastIndexOf('\n') + 1;
        this.append(text.slice(0, end));
        partial = text.slice(end);
        timer.refresh();
      });
  }

  append(raw: string) {
    if (!raw) return;
    this.text += cleanText(stripVTControlCharacters(raw)).replace(/\r\n?/g, '\n');
    if (this.text.length > 2 * KEPT_CHARS) {
      const start =
        this.text.indexOf('\n', this.text.length - KEPT_CHARS) + 1 || this.text.length - KEPT_CHARS;
      this.dropped += start;
      this.text = this.text.slice(start);
    }
    this.wake();
  }

  wake() {
    this.changes.emit('change');
  }

  /** Resolves at the next output or `wake`, or after this long. */
  async changed(waitMs: number) {
    await once(this.changes, 'change', { signal: AbortSignal.timeout(waitMs) }).catch(() => {});
  }

  get lines() {
    return this.text ? this.text.replace(/\n$/, '').split('\n') : [];
  }

  after(cursor = ''): ServiceOutput {
    const [id, position] = cursor.split(':').map(Number);
    const start = (position ?? -1) - this.dropped;
    const reset = id !== this.id || !(start >= 0 && start <= this.text.length);
    return {
      text: this.text.slice(reset ? 0 : start),
      cursor: `${this.id}:${this.dropped + this.text.length}`,
      reset,
    };
  }
}
