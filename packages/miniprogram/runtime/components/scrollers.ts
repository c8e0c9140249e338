import { h } from '../shell/dom.ts';
import { Builtin } from './builtin.ts';

const SWIPE_PX = 40;

export class ScrollView extends Builtin {
  private last = { scrollTop: 0, scrollLeft: 0, edge: 'upper' };

  constructor() {
    super();
    this.addEventListener('scroll', () => this.scrolled());
  }

  protected override draw(changed: Set<string>) {
    const behavior = this.flag('scroll-with-animation') ? 'smooth' : 'instant';
    if (changed.has('scroll-top')) this.scrollTo({ top: this.number('scroll-top'), behavior });
    if (changed.has('scroll-left')) this.scrollTo({ left: this.number('scroll-left'), behavior });
    const target = changed.has('scroll-into-view') && this.byId(this.text('scroll-into-view'));
    if (!target) return;
    const [to, from] = [target.getBoundingClientRect(), this.getBoundingClientRect()];
    this.scrollBy(
      this.flag('scroll-y') ? { top: to.top - from.top, behavior } : { left: to.left - from.left, behavior },
    );
  }

  private scrolled() {
    const { scrollTop, scrollLeft, scrollHeight, scrollWidth, last } = this;
    const deltas = { deltaX: last.scrollLeft - scrollLeft, deltaY: last.scrollTop - scrollTop };
    this.emit('scroll', { scrollTop, scrollLeft, scrollHeight, scrollWidth, ...deltas });
    const isVertical = this.flag('scroll-y');
    const before = isVertical ? scrollTop : scrollLeft;
    const after = (isVertical ? scrollHeight - this.clientHeight : scrollWidth - this.clientWidth) - before;
    const isForward = (isVertical ? deltas.deltaY : deltas.deltaX) < 0;
    const side = isForward ? 'lower' : 'upper';
    const edge = (isForward ? after : before) <= this.number(`${side}-threshold`, 50) ? side : '';
    const directions = isVertical ? ['top', 'bottom'] : ['left', 'right'];
    if (edge && edge !== last.edge)
      this.emit(`scrollto${edge}`, { direction: directions[Number(isForward)] });
    this.last = { scrollTop, scrollLeft, edge };
  }
}

export class Swiper extends Builtin {
  private readonly items = h('slot', { part: 'items' });
  private readonly dots = h('div', { part: 'dots' });
  private shown = 0;
  private source = '';
  private timer?: number;

  constructor() {
    super();
    this.inside(this.items, this.dots);
    this.items.addEventListener('slotchange', () => this.draw());
    this.addEventListener('pointerdown', (down) => {
      const release = (up: PointerEvent) => {
        const distance = this.flag('vertical') ? down.clientY - up.clientY : down.clientX - up.clientX;
        if (up.type === 'pointerup' && Math.abs(distance) > SWIPE_PX) this.step(Math.sign(distance), 'touch');
        ended.abort();
      };
      const ended = new AbortController();
      for (const type of ['pointerup', 'pointercancel'] as const)
        addEventListener(type, release, { signal: ended.signal });
    });
  }

  disconnectedCallback() {
    clearTimeout(this.timer);
  }

  connectedCallback() {
    this.schedule();
  }

  protected override draw() {
    const count = this.childElementCount;
    const current = Math.max(0, Math.min(this.number('current'), count - 1));
    const isVertical = this.flag('vertical');
    const share = 100 / this.number('display-multiple-items', 1);
    this.items.style.setProperty('--share', `${share}%`);
    Object.assign(this.items.style, {
      translate: isVertical ? `0 ${-current * share}%` : `${-current * share}%`,
      transitionDuration: `${this.number('duration', 500)}ms`,
    });
    const dots = Array.from({ length: this.flag('indicator-dots') ? count : 0 }, (_, index) => {
      const dot = h('i', { part: 'dot' });
      const color =
        index === current
          ? this.text('indicator-active-color', '#000')
          : this.text('indicator-color', '#0000004d');
      dot.style.setProperty('--fill', color);
      return dot;
    });
    this.dots.replaceChildren(...dots);
    const detail = { current, source: this.source };
    const hasMoved = current !== this.shown;
    this.shown = current;
    this.source = '';
    this.schedule();
    if (!hasMoved) return;
    this.emit('change', detail);
    setTimeout(() => this.emit('animationfinish', detail), this.number('duration', 500));
  }

  private schedule() {
    clearTimeout(this.timer);
    if (this.flag('autoplay') && this.isConnected)
      this.timer = setTimeout(() => this.step(1, 'autoplay'), this.number('interval', 5000));
  }

  private step(by: number, source: string) {
    const count = this.childElementCount;
    const wraps = this.flag('circular') || source === 'autoplay';
    const next = wraps ? (this.shown + by + count) % count : this.shown + by;
    if (!(next >= 0 && next < count)) return;
    this.source = source;
    this.commit('current', next);
  }
}
