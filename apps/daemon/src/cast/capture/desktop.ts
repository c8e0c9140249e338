import type { NativeWindow } from './native.ts';

const REAL_WINDOW_MIN_PIXELS = 50;

export interface DesktopWindow {
  native: NativeWindow;
  isOwn: boolean;
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The windows on the owner's desktop, from the top down. `isOwn` marks those of the program's processes. */
export function survey(windows: NativeWindow[], pids: number[]): DesktopWindow[] {
  return windows.flatMap((native) => {
    try {
      // The Dock of macOS lies over the whole screen, unseen.
      if (native.isMinimized() || native.appName() === 'Dock') return [];
      const place = { x: native.x(), y: native.y(), width: native.width(), height: native.height() };
      return { ...place, native, isOwn: pids.includes(native.pid()) };
    } catch {
      // It has closed since it was listed.
      return [];
    }
  });
}

/** The program's top window, so that a dialog takes the place of what opened it. */
export const shownWindow = (windows: DesktopWindow[]) =>
  windows.find(({ isOwn, width, height }) => isOwn && Math.min(width, height) >= REAL_WINDOW_MIN_PIXELS);

export const ownsPoint = (windows: DesktopWindow[], left: number, top: number) =>
  windows.find(({ x, y, width, height }) => left >= x && left < x + width && top >= y && top < y + height)
    ?.isOwn ?? false;

export const ownsKeyboard = (windows: DesktopWindow[]) =>
  windows.some(({ isOwn, native }) => isOwn && native.isFocused());
