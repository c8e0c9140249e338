import type { KeyboardEvent } from 'react';

/** The key belongs to an input method. Safari ends the composition first, and shows it only by key code 229. */
export const isComposing = (event: KeyboardEvent) => event.nativeEvent.isComposing || event.keyCode === 229;

/** Moves the focus among the descendants that match `selector`, with the two arrow keys, Home and End. */
export function moveFocus(
  event: KeyboardEvent<HTMLElement>,
  selector: string,
  [back, forward] = ['ArrowUp', 'ArrowDown'],
) {
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)];
  const at = items.indexOf(document.activeElement as HTMLElement);
  const to = { [back]: Math.max(at, 0) - 1, [forward]: (at + 1) % items.length, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  event.stopPropagation();
  items.at(to)?.focus();
}
