import type { WindowEvent, X11 } from './x11.ts';

export const FIRST_SIZE = { width: 1280, height: 800 };
/** Leaves a small dialog room for its menus. */
const MIN_SIZE = { width: 640, height: 400 };
const MAX_SIZE = { width: 2560, height: 1600 };
/** Toolkits map windows of a pixel or so for their own use. */
const REAL_WINDOW_MIN_PIXELS = 16;

type Size = typeof FIRST_SIZE;

/** All the window manager that one program needs: the screen fits its windows, each is centred, and the newest has the keys. */
export class Arrangement {
  private readonly places = new Map<number, Size & { x: number; y: number }>();
  private readonly mapped = new Set<number>();
  private size = FIRST_SIZE;
  private focused?: number;

  constructor(
    private readonly display: Pick<X11, 'move' | 'focus'> & { resize(size: Size): void },
    private readonly onChange: () => void,
  ) {}

  get hasWindow() {
    return this.focused !== undefined;
  }

  readonly apply = (event: WindowEvent) => {
    const before = this.places.get(event.id);
    if (event.t === 'placed') this.places.set(event.id, event);
    else if (event.t === 'shown') this.mapped.add(event.id);
    else this.mapped.delete(event.id);
    if (event.t === 'destroyed') this.places.delete(event.id);
    // A window that has only moved is left there, so that nothing can start a tug of war.
    if (event.t !== 'placed' || event.width !== before?.width || event.height !== before.height)
      this.arrange();
  };

  private arrange() {
    const windows = [...this.mapped].flatMap((id) => {
      const place = this.places.get(id);
      return place && Math.min(place.width, place.height) >= REAL_WINDOW_MIN_PIXELS ? { ...place, id } : [];
    });
    const fit = (side: keyof Size) =>
      Math.min(MAX_SIZE[side], Math.max(MIN_SIZE[side], ...windows.map((window) => window[side])));
    const size = { width: fit('width'), height: fit('height') };
    if (windows.length > 0 && (size.width !== this.size.width || size.height !== this.size.height)) {
      this.size = size;
      this.display.resize(size);
    }
    for (const { id, x, y, width, height } of windows) {
      const [left, top] = [Math.max(0, size.width - width) >> 1, Math.max(0, size.height - height) >> 1];
      if (x !== left || y !== top) this.display.move(id, left, top);
    }
    const newest = windows.at(-1)?.id;
    if (newest === this.focused) return;
    this.focused = newest;
    if (newest) this.display.focus(newest);
    this.onChange();
  }
}
