import { Duplex } from 'node:stream';
import {
  Problem,
  TUNNEL_INITIAL_CREDIT,
  TUNNEL_STREAM_BUFFER,
  type TunnelHead,
  type TunnelOpen,
} from '@gonggong/protocol';

/** A reader that keeps up is given more and more credit, up to this much at a time. */
const CREDIT_MAX_BYTES = 4 * 1024 * 1024;

/** What a stream asks of the connection that carries it. */
export interface Carrier {
  sendHead(stream: TunnelStream, head: TunnelHead): void;
  sendCredit(stream: TunnelStream, bytes: number): void;
  /** It has data or its end to send. */
  schedule(stream: TunnelStream): void;
  destroyed(stream: TunnelStream, error: Error | null): void;
}

const ignore = () => {};

/**
 * One request and its response. Writing waits for the peer's credit, and reading gives credit back.
 * Destroying it resets the peer's end, which fails with the same `Problem`.
 */
export class TunnelStream extends Duplex {
  /** 0 while it waits for its turn. */
  id = 0;
  /** The rest is the connection's book-keeping. */
  credit = TUNNEL_INITIAL_CREDIT;
  outgoing?: { bytes: Buffer; done(): void };
  ending?: () => void;
  sentEnd = false;
  receivedEnd = false;
  /** Bytes sent since it was last quiet, and when it last sent. */
  served = 0;
  servedAt = 0;

  private creditWindow = TUNNEL_INITIAL_CREDIT;
  private uncredited = 0;
  private answer?: TunnelHead;
  private awaited?: Promise<TunnelHead>;

  constructor(
    readonly request: TunnelOpen,
    private readonly carrier: Carrier,
  ) {
    super({ highWaterMark: 64 * 1024 });
    // A peer may vanish at any moment, and that must never be an uncaught exception.
    this.on('error', ignore);
  }

  /** The response's status and headers, which are also emitted as `head`. */
  get head(): Promise<TunnelHead> {
    this.awaited ??= new Promise((resolve, reject) => {
      const fail = () => reject(this.errored ?? new Problem('unavailable', 'The request was abandoned'));
      if (this.answer) resolve(this.answer);
      else if (this.destroyed) fail();
      else this.on('head', resolve).on('close', () => this.answer || fail());
    });
    return this.awaited;
  }

  /** Comes before any data of the response. */
  respond(head: TunnelHead) {
    this.carrier.sendHead(this, head);
    return this;
  }

  get isAnswered() {
    return this.answer !== undefined;
  }

  receiveHead(head: TunnelHead) {
    this.answer = head;
    this.emit('head', head);
  }

  receiveData(bytes: Uint8Array) {
    if (this.readableLength + bytes.length > TUNNEL_STREAM_BUFFER) {
      return void this.destroy(new Problem('too_large', 'The peer sent more than it had credit for'));
    }
    this.uncredited += bytes.length;
    this.push(bytes);
    this.giveCredit();
  }

  override read(size?: number) {
    const chunk = super.read(size);
    this.giveCredit();
    return chunk;
  }

  override _read() {}

  override _writev(chunks: { chunk: Buffer }[], done: () => void) {
    this._write(Buffer.concat(chunks.map(({ chunk }) => chunk)), 'binary', done);
  }

  override _write(bytes: Buffer, _encoding: string, done: () => void) {
    if (bytes.length === 0) return done();
    this.outgoing = { bytes, done };
    this.carrier.schedule(this);
  }

  override _final(done: () => void) {
    this.ending = done;
    this.carrier.schedule(this);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void) {
    this.carrier.destroyed(this, error);
    done(error);
  }

  private giveCredit() {
    const consumed = this.uncredited - this.readableLength;
    if (consumed < this.creditWindow / 4 || this.receivedEnd) return;
    const growth = this.readableLength === 0 ? Math.min(consumed, CREDIT_MAX_BYTES - this.creditWindow) : 0;
    this.uncredited -= consumed;
    this.creditWindow += growth;
    this.carrier.sendCredit(this, consumed + growth);
  }
}
