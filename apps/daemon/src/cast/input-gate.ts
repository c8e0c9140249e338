import { Problem } from '@gonggong/protocol';
import { byteReader } from './byte-reader.ts';
import {
  ENCODING,
  encodingsMessage,
  keyMessage,
  pointerMessage,
  RFB_VERSION,
  readViewerMessage,
} from './rfb.ts';

const HELD_KEYS_MAX = 32;
const [LAST_RECT, CURSOR, FENCE, CONTINUOUS_UPDATES] = [-224, -239, -312, -313];
const EXTENSIONS = [...Object.values(ENCODING), LAST_RECT, CURSOR, FENCE, CONTINUOUS_UPDATES];

/** Ways to encode pixels, levels of quality and compression, and the extensions that carry no input. */
const isForViewing = (encoding: number) =>
  (encoding >= -32 && encoding <= 255) ||
  (encoding >= -256 && encoding <= -247) ||
  EXTENSIONS.includes(encoding);

interface Ends {
  /** Resolves once the screen can take more. */
  write(bytes: Buffer): unknown;
  hasControl(): boolean;
  prepareKey?(keysym: number): Promise<void>;
}

/**
 * Stands between one viewer and a screen. It passes whole messages only, keys and the pointer only
 * while that viewer has control, and nobody's clipboard.
 */
export class InputGate {
  private readonly heldKeys = new Set<number>();
  private pointer = { buttons: 0, x: 0, y: 0 };

  constructor(private readonly ends: Ends) {}

  /** Fails when the viewer leaves or breaks the protocol. */
  async carry(viewer: AsyncIterable<Buffer>): Promise<never> {
    const { write, hasControl } = this.ends;
    const read = byteReader(viewer);
    // Another version has a shorter handshake, which would shift every message after it.
    if ((await read(12)).toString() !== RFB_VERSION)
      throw new Problem('invalid_input', 'Only RFB 3.8 is spoken');
    await write(Buffer.from(RFB_VERSION));
    // Whatever the viewer says next, it takes no authentication, and shares the screen with the others.
    for (let step = 0; step < 2; step++) await read(1).then(() => write(Buffer.of(1)));
    for (;;) {
      const message = await readViewerMessage(read);
      if ('bytes' in message) await write(message.bytes);
      else if (message.t === 'encodings')
        await write(encodingsMessage(message.encodings.filter(isForViewing)));
      else if (message.t === 'key') await this.key(message.keysym, message.down);
      else if (message.t === 'pointer' && hasControl()) {
        this.pointer = message;
        await write(pointerMessage(message.buttons, message.x, message.y));
      }
    }
  }

  /** Lets go of every key and button that this viewer holds. */
  release() {
    const { buttons, x, y } = this.pointer;
    for (const keysym of this.heldKeys) this.ends.write(keyMessage(keysym, false));
    if (buttons) this.ends.write(pointerMessage(0, x, y));
    this.heldKeys.clear();
    this.pointer = { buttons: 0, x, y };
  }

  private async key(keysym: number, down: boolean) {
    const { write, hasControl, prepareKey } = this.ends;
    if (!down) return this.heldKeys.delete(keysym) && write(keyMessage(keysym, false));
    if (!hasControl() || this.heldKeys.size >= HELD_KEYS_MAX) return;
    await prepareKey?.(keysym);
    if (!hasControl()) return;
    this.heldKeys.add(keysym);
    return write(keyMessage(keysym, true));
  }
}
