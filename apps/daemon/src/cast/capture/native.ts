import { createRequire } from 'node:module';
import { join } from 'node:path';

/** Installed on first use. The interfaces below are the parts of them that are used. */
export const CAPTURE_PACKAGES = { 'node-screenshots': '0.2.8', robotjs: '0.9.1' };

export interface Picture {
  width: number;
  height: number;
  crop(x: number, y: number, width: number, height: number): Promise<Picture>;
  toRaw(): Promise<Buffer>;
  toPng(): Promise<Buffer>;
  toJpeg(): Promise<Buffer>;
}

export interface NativeWindow {
  pid(): number;
  appName(): string;
  x(): number;
  y(): number;
  width(): number;
  height(): number;
  isMinimized(): boolean;
  isFocused(): boolean;
  captureImage(): Promise<Picture>;
}

export interface Robot {
  setKeyboardDelay(ms: number): void;
  setMouseDelay(ms: number): void;
  keyTap(key: string, modifiers: string[]): void;
  typeString(text: string): void;
  moveMouse(x: number, y: number): void;
  dragMouse(x: number, y: number): void;
  mouseToggle(state: 'down' | 'up', button: string): void;
  scrollMouse(x: number, y: number): void;
  getScreenCapturePermission(): boolean | null;
  getAccessibilityPermission(): boolean | null;
  requestScreenCapturePermission(): unknown;
  requestAccessibilityPermission(): unknown;
}

export function loadNative(folder: string) {
  const load = createRequire(join(folder, 'package.json'));
  const { Window } = load('node-screenshots') as { Window: { all(): NativeWindow[] } };
  return { robot: load('robotjs') as Robot, listWindows: () => Window.all() };
}
