import { promisify } from 'node:util';
import { crc32, deflate } from 'node:zlib';
import { u32 } from './rfb.ts';

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');

function chunk(type: string, data: Buffer) {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([Buffer.from(u32(data.length)), body, Buffer.from(u32(crc32(body)))]);
}

/** From an X11 image: blue, green, red and one unused byte a pixel. */
export async function toPng({ width, height, pixels }: { width: number; height: number; pixels: Buffer }) {
  const rows = Buffer.alloc(height * (1 + 3 * width));
  for (let n = 0; n < width * height; n++)
    rows.writeUIntBE(pixels.readUIntLE(4 * n, 3), 3 * n + Math.floor(n / width) + 1, 3);
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', Buffer.from([...u32(width), ...u32(height), 8, 2, 0, 0, 0])),
    chunk('IDAT', await promisify(deflate)(rows)),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}
