// The viewer's half of RFB 3.8 (RFC 6143), as far as a live window needs it.
import { Problem } from '@gonggong/protocol';
import type { Read } from './byte-reader.ts';

export const RFB_VERSION = 'RFB 003.008\n';
export const ENCODING = { tight: 7, tightPng: -260, desktopSize: -223, extendedDesktopSize: -308 };

const CLIPBOARD_MAX_BYTES = 1024 * 1024;

/** A number of 1, 2 or 4 bytes, in network order. */
function integer(size: number) {
  return (value: number) => {
    const bytes = Buffer.alloc(4);
    bytes.writeInt32BE(value | 0);
    return [...bytes.subarray(4 - size)];
  };
}
export const [u16, u32] = [integer(2), integer(4)];

export type ViewerMessage =
  | { t: 'key'; down: boolean; keysym: number }
  | { t: 'pointer'; buttons: number; x: number; y: number }
  | { t: 'encodings'; encodings: number[] }
  /** Asks for pictures, or says how to send them. It changes nothing for the program or for other viewers. */
  | { t: 'update'; incremental: boolean; bytes: Buffer }
  | { t: 'viewing'; bytes: Buffer }
  /** The clipboard, or a new size for the screen. */
  | { t: 'unwanted' };

export const keyMessage = (keysym: number, down: boolean) =>
  Buffer.from([4, Number(down), 0, 0, ...u32(keysym)]);
export const pointerMessage = (buttons: number, x: number, y: number) =>
  Buffer.from([5, buttons, ...u16(x), ...u16(y)]);
export const encodingsMessage = (encodings: number[]) =>
  Buffer.from([2, 0, ...u16(encodings.length), ...encodings.flatMap(u32)]);
export const resizeMessage = (width: number, height: number) => {
  const size = [...u16(width), ...u16(height)];
  return Buffer.from([251, 0, ...size, 1, 0, ...u32(0), ...u32(0), ...size, ...u32(0)]);
};

/** Throws at a message of any other type, because where it ends cannot be known. */
export async function readViewerMessage(read: Read): Promise<ViewerMessage> {
  const type = await read(1);
  const whole = async (size: number) => Buffer.concat([type, await read(size - 1)]);
  switch (type[0]) {
    case 0:
      return { t: 'viewing', bytes: await whole(20) };
    case 2: {
      const count = (await read(3)).readUInt16BE(1);
      const list = await read(4 * count);
      return { t: 'encodings', encodings: Array.from({ length: count }, (_, n) => list.readInt32BE(4 * n)) };
    }
    case 3: {
      const bytes = await whole(10);
      return { t: 'update', incremental: bytes[1] !== 0, bytes };
    }
    case 4: {
      const bytes = await whole(8);
      return { t: 'key', down: bytes[1] !== 0, keysym: bytes.readUInt32BE(4) };
    }
    case 5: {
      const bytes = await whole(6);
      return {
        t: 'pointer',
        buttons: bytes.readUInt8(1) & 0x7f,
        x: bytes.readUInt16BE(2),
        y: bytes.readUInt16BE(4),
      };
    }
    case 6: {
      const size = Math.abs((await whole(8)).readInt32BE(4));
      if (size > CLIPBOARD_MAX_BYTES) throw new Problem('too_large', 'A clipboard holds at most 1 MiB');
      await read(size);
      return { t: 'unwanted' };
    }
    // Continuous updates and fences, which save a round trip for each picture.
    case 150:
      return { t: 'viewing', bytes: await whole(10) };
    case 248: {
      const head = await whole(9);
      return { t: 'viewing', bytes: Buffer.concat([head, await read(head.readUInt8(8))]) };
    }
    case 251:
      await read(16 * (await whole(8)).readUInt8(6));
      return { t: 'unwanted' };
    default:
      throw new Problem('invalid_input', `RFB message ${type[0]} is not supported`);
  }
}
