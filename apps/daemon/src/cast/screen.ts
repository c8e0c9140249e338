import type { Duplex } from 'node:stream';
import type { CastFault } from '@gonggong/protocol';
import type { Surroundings } from '../services/service.ts';

/** Where one run of a service shows its window. */
export interface Screen extends Surroundings {
  /** What stands in the way now. With `prompt`, the system may ask the owner for a permission. */
  check(prompt: boolean): Promise<CastFault | null>;
  /** A new RFB 3.8 connection that asks for no authentication. */
  connect(): Promise<Duplex>;
  /** Awaited before this key is pressed. */
  prepareKey?(keysym: number): Promise<void>;
  /** What it shows, as a PNG. */
  picture(): Promise<Buffer>;
}

export const FAULT_TEXT: Record<CastFault['code'], string> = {
  no_xvnc:
    'This machine has no Xvnc. Its owner installs TigerVNC: apt-get install tigervnc-standalone-server, or dnf install tigervnc-server-minimal',
  no_capture: 'This machine cannot capture windows',
  no_screen_permission: "The machine's owner must allow Screen Recording in System Settings",
  no_input_permission: "For control, the machine's owner must allow Accessibility in System Settings",
  no_window: 'The program has opened no window yet',
};
