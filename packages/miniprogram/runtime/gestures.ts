import type { Element as EaselElement } from 'glass-easel';

const LONG_PRESS_MS = 350;
const TAP_SLOP_PX = 10;

/** Elements with a `longpress` handler. After theirs has run, there is no tap. */
export const wantsLongPress = new WeakSet<object>();

export const nodeOf = (element: object): EaselElement | undefined => Reflect.get(element, '__wxElement');

type Point = Pick<Touch, 'clientX' | 'clientY' | 'pageX' | 'pageY'>;

function raise(path: EventTarget[], type: string, { clientX, clientY, pageX, pageY }: Point) {
  const changedTouches = [{ identifier: 0, clientX, clientY, pageX, pageY }];
  const extraFields = { changedTouches, touches: /end|cancel/.test(type) ? [] : changedTouches };
  const options = { bubbles: true, composed: true, capturePhase: true, extraFields };
  path.map(nodeOf).find(Boolean)?.triggerEvent(type, { x: pageX, y: pageY }, options);
}

/** Turns a mouse, a finger and the keyboard into WeChat's touch events and taps, and passes on those of CSS. */
export function listenForGestures() {
  let press: { path: EventTarget[]; from: Point; timer: number; release?: () => void } | undefined;
  let isSpent = false;

  function hover(path: EventTarget[]) {
    const element = path.find((target) => target instanceof Element && target.hasAttribute('hover-class'));
    const names = element instanceof Element ? element.getAttribute('hover-class') : null;
    const node = element && nodeOf(element);
    // The last segment is the one that templates leave alone.
    node?.setNodeClass(names ?? '', 3);
    return () => node?.setNodeClass('', 3);
  }

  function move(point: Point) {
    if (!press) return;
    raise(press.path, 'touchmove', point);
    if (Math.hypot(point.clientX - press.from.clientX, point.clientY - press.from.clientY) < TAP_SLOP_PX)
      return;
    isSpent = true;
    clearTimeout(press.timer);
  }

  function end(type: string, point: Point) {
    if (!press) return;
    clearTimeout(press.timer);
    press.release?.();
    raise(press.path, type, point);
    press = undefined;
    setTimeout(() => (isSpent = false));
  }

  addEventListener('pointerdown', (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    const path = event.composedPath();
    const timer = setTimeout(() => {
      isSpent = path.some((target) => wantsLongPress.has(target));
      raise(path, 'longpress', event);
      raise(path, 'longtap', event);
    }, LONG_PRESS_MS);
    isSpent = false;
    press = { path, from: event, timer, release: hover(path) };
    raise(path, 'touchstart', event);
  });
  // A finger's pointer is cancelled once the page scrolls, while its touch events go on.
  addEventListener('pointermove', (event) => event.pointerType !== 'touch' && move(event));
  addEventListener('pointerup', (event) => event.pointerType !== 'touch' && end('touchend', event));
  addEventListener('touchmove', ({ changedTouches: [touch] }) => touch && move(touch));
  for (const type of ['touchend', 'touchcancel'] as const)
    addEventListener(type, ({ changedTouches: [touch] }) => touch && end(type, touch));
  addEventListener('click', (event) => {
    const isDisabled = event.target instanceof Element && event.target.closest('wx-button[disabled]');
    if (!isSpent && !isDisabled) raise(event.composedPath(), 'tap', event);
  });
  for (const type of ['transitionend', 'animationstart', 'animationiteration', 'animationend'])
    addEventListener(
      type,
      ({ target }) => target && nodeOf(target)?.triggerEvent(type, {}, { bubbles: true }),
    );
  addEventListener('keydown', (event) => {
    const { target, key } = event;
    if (!(target instanceof HTMLElement) || target.tabIndex < 0 || ![' ', 'Enter'].includes(key)) return;
    event.preventDefault();
    target.click();
  });
}
