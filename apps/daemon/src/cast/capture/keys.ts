const MODIFIERS: Record<number, string> = {
  65505: 'shift',
  65506: 'shift',
  65507: 'control',
  65508: 'control',
  65511: 'command',
  65512: 'command',
  65513: 'alt',
  65514: 'alt',
  65515: 'command',
  65516: 'command',
};

const NAMED: Record<number, string> = {
  65288: 'backspace',
  65289: 'tab',
  65293: 'enter',
  65307: 'escape',
  65360: 'home',
  65361: 'left',
  65362: 'up',
  65363: 'right',
  65364: 'down',
  65365: 'pageup',
  65366: 'pagedown',
  65367: 'end',
  65421: 'enter',
  65535: 'delete',
};

/** Editing, finding, opening and saving. Any other shortcut may belong to the system, and reach beyond the window. */
const SHORTCUTS = /^([abcfginopsuvxyz\d]|enter|home|end|backspace)$/;
const UNICODE = 0x100_0000;

export type Stroke = { key: string; modifiers: string[] } | { text: string };

function characterOf(keysym: number) {
  const point = keysym <= 0xff ? keysym : keysym - UNICODE;
  return point >= 0x20 && point <= 0x10ffff ? String.fromCodePoint(point) : undefined;
}

/** Turns RFB key events into whole strokes, so that no key is ever left down on the owner's keyboard. */
export function keyboard(platform: NodeJS.Platform) {
  const held = new Set<number>();
  return (keysym: number, down: boolean): Stroke | undefined => {
    if (MODIFIERS[keysym]) down ? held.add(keysym) : held.delete(keysym);
    const [name, text] = [NAMED[keysym], characterOf(keysym)];
    const key = name ?? text?.toLowerCase();
    if (!down || !key) return undefined;
    const modifiers = new Set([...held].flatMap((modifier) => MODIFIERS[modifier] ?? []));
    const shift = modifiers.delete('shift') ? ['shift'] : [];
    if (modifiers.size === 0) return text ? { text } : { key, modifiers: shift };
    if (modifiers.size > 1 || !SHORTCUTS.test(key)) return undefined;
    // noVNC sends a Mac's left Command key as Alt, so all three stand for the system's shortcut key.
    return { key, modifiers: [platform === 'darwin' ? 'command' : 'control', ...shift] };
  };
}
