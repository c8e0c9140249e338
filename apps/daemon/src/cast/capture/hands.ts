import { type DesktopWindow, ownsKeyboard, ownsPoint, shownWindow } from './desktop.ts';
import { keyboard } from './keys.ts';
import type { Robot } from './native.ts';

const BUTTONS = ['left', 'middle', 'right'];
/** RFB's buttons 4 to 7. */
const WHEEL = [
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
] as const;
const WHEEL_STEP: Partial<Record<NodeJS.Platform, number>> = { darwin: 40, win32: 120 };

/** Works the owner's real pointer and keyboard. It looks at the desktop before each event, and acts only on the program's windows. */
export function hands(robot: Robot, look: () => DesktopWindow[]) {
  const strokeOf = keyboard(process.platform);
  const held = new Set<string>();
  let before = 0;
  robot.setKeyboardDelay(0);
  robot.setMouseDelay(0);

  function release(buttons = 0) {
    for (const [n, button] of BUTTONS.entries())
      if (!(buttons & (1 << n)) && held.delete(button)) robot.mouseToggle('up', button);
  }

  return {
    release,
    key(keysym: number, down: boolean) {
      const stroke = strokeOf(keysym, down);
      if (!stroke || !ownsKeyboard(look())) return;
      if ('text' in stroke) robot.typeString(stroke.text);
      else robot.keyTap(stroke.key, stroke.modifiers);
    },
    /** `across` and `down` are fractions of the window, whose pixels may be finer than the pointer's. */
    pointer(buttons: number, across: number, down: number) {
      const pressed = buttons & ~before;
      before = buttons;
      const windows = look();
      const window = shownWindow(windows);
      if (!window || across >= 1 || down >= 1) return release(buttons);
      const [x, y] = [
        Math.round(window.x + across * window.width),
        Math.round(window.y + down * window.height),
      ];
      if (!ownsPoint(windows, x, y)) return release(buttons);
      if (held.size > 0) robot.dragMouse(x, y);
      else robot.moveMouse(x, y);
      release(buttons);
      for (const [n, button] of BUTTONS.entries()) {
        if (!(pressed & (1 << n))) continue;
        held.add(button);
        robot.mouseToggle('down', button);
      }
      const step = WHEEL_STEP[process.platform] ?? 1;
      for (const [n, [sideways, up]] of WHEEL.entries())
        if (pressed & (8 << n)) robot.scrollMouse(sideways * step, up * step);
    },
  };
}
