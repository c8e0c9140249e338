import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

/** Well below the 1 MiB that a NATS server allows by default. */
export const PIECE_MAX_BYTES = 512 * 1024;
const SENDER_BYTES = 16;
const NONCE_BYTES = 12;
const HEADER_BYTES = SENDER_BYTES + NONCE_BYTES;
const TAG_BYTES = 16;

/**
 * Encrypts a value into frames, which only a holder of the secret can read or make, and only for one
 * subject. Each sender has a key of its own, so its counter never repeats a nonce.
 * A frame is [sender][message number: u64][piece: u16][pieces: u16][ciphertext][tag].
 */
export function createSealer(secret: string) {
  const keys = new Map<string, Buffer>();
  const keyOf = (sender: Buffer) =>
    keys.get(sender.toString('hex')) ?? Buffer.from(hkdfSync('sha256', secret, sender, 'bus', 32));
  const me = randomBytes(SENDER_BYTES);
  const myKey = keyOf(me);
  let sent = 0n;

  function seal(subject: string, value: unknown): Buffer[] {
    const bytes = Buffer.from(JSON.stringify([value]));
    const pieces = Math.ceil(bytes.length / PIECE_MAX_BYTES);
    sent++;
    return Array.from({ length: pieces }, (_, piece) => {
      const nonce = Buffer.alloc(NONCE_BYTES);
      nonce.writeBigUInt64BE(sent);
      nonce.writeUInt16BE(piece, 8);
      nonce.writeUInt16BE(pieces, 10);
      const cipher = createCipheriv('aes-256-gcm', myKey, nonce).setAAD(Buffer.from(subject));
      const body = cipher.update(bytes.subarray(piece * PIECE_MAX_BYTES, (piece + 1) * PIECE_MAX_BYTES));
      return Buffer.concat([me, nonce, body, cipher.final(), cipher.getAuthTag()]);
    });
  }

  /** Returns a reader for one subscription. It gives `[value]` at a message's last frame, and throws on a forged one. */
  function opener() {
    const begun = new Map<string, { message: bigint; pieces: Buffer[] }>();
    const latest = new Map<string, bigint>();
    return (subject: string, data: Uint8Array): [unknown] | undefined => {
      const frame = Buffer.from(data.buffer, data.byteOffset, data.length);
      const sender = frame.subarray(0, SENDER_BYTES);
      const nonce = frame.subarray(SENDER_BYTES, HEADER_BYTES);
      const key = keyOf(sender);
      const decipher = createDecipheriv('aes-256-gcm', key, nonce, { authTagLength: TAG_BYTES })
        .setAAD(Buffer.from(subject))
        .setAuthTag(frame.subarray(-TAG_BYTES));
      const body = Buffer.concat([
        decipher.update(frame.subarray(HEADER_BYTES, -TAG_BYTES)),
        decipher.final(),
      ]);
      const from = sender.toString('hex');
      keys.set(from, key);

      const message = nonce.readBigUInt64BE();
      // A sender's messages arrive in order, so an earlier number is a replay.
      if (message <= (latest.get(from) ?? 0n)) return undefined;
      const earlier = begun.get(from);
      const pieces = earlier?.message === message ? earlier.pieces : [];
      begun.delete(from);
      if (nonce.readUInt16BE(8) !== pieces.length) return undefined;
      pieces.push(body);
      if (pieces.length < nonce.readUInt16BE(10)) return void begun.set(from, { message, pieces });
      latest.set(from, message);
      return JSON.parse(Buffer.concat(pieces).toString());
    };
  }

  return { seal, opener };
}
