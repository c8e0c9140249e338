/** The document around the program's frame: the notice, the bars and the dialogs. The program's styles do not reach it. */
export const shell = parent.document;

export const shellPart = (id: 'notice' | 'phone' | 'navigation' | 'tabs') =>
  shell.getElementById(id) ?? shell.body;

type Child = Node | string | false | undefined;

/** An element. Strings become text, never markup. */
export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  props: Partial<Omit<HTMLElementTagNameMap[K], 'style' | 'part'>> & { style?: string; part?: string } = {},
  ...children: Child[]
) {
  const element: HTMLElementTagNameMap[K] = Object.assign(document.createElement(tag), props);
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export function coloured<T extends HTMLElement>(element: T, color = '', background = '') {
  Object.assign(element.style, { color, background });
  return element;
}
