import type { Element as EaselElement } from 'glass-easel';

/** Styles select on these. */
const REFLECTED = new Set(
  'hidden disabled checked type size plain loading mode scroll-x scroll-y vertical hover-class selectable user-select space auto-height aria-label'.split(
    ' ',
  ),
);

/** A built-in component. Properties arrive with their types, by their WXML names, and are drawn together. */
export class Builtin extends HTMLElement {
  /** The listeners of `model:` bindings. */
  readonly models: Record<string, ((value: unknown) => void) | null> = {};
  node?: EaselElement;
  private readonly props = new Map<string, unknown>();
  private changed?: Set<string>;

  /** What a tap on it, or on its label, does. A `catchtap` inside it prevents that. */
  activate?(): void;
  protected draw?(changed: Set<string>): void;

  bind(node: EaselElement) {
    this.node = node;
    if (this.activate) node.addListener('tap', () => void (this.flag('disabled') || this.activate?.()));
    this.redraw();
  }

  set(written: string, value: unknown) {
    const name = written.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    this.props.set(name, value);
    if (REFLECTED.has(name)) {
      if (value) this.setAttribute(name, String(value));
      else this.removeAttribute(name);
    }
    this.redraw()?.add(name);
  }

  raw(name: string) {
    return this.props.get(name);
  }

  text(name: string, fallback = '') {
    return String(this.props.get(name) ?? fallback);
  }

  number(name: string, fallback = 0) {
    const value = Number.parseFloat(this.text(name));
    return Number.isNaN(value) ? fallback : value;
  }

  flag(name: string) {
    return Boolean(this.props.get(name));
  }

  /** A change that the user made. */
  commit(name: string, value: unknown) {
    this.set(name, value);
    this.models[name]?.(value);
  }

  emit(type: string, detail: object = {}) {
    this.node?.triggerEvent(type, detail);
  }

  /** The path of the page or component whose template has it. */
  protected get owner() {
    return this.node?.ownerShadowRoot?.getHostNode().is ?? '';
  }

  protected byId(id: string) {
    const element: unknown = this.node?.ownerShadowRoot?.getElementById(id)?.getBackendElement();
    return element instanceof HTMLElement ? element : undefined;
  }

  protected inside(...parts: Node[]) {
    this.attachShadow({ mode: 'open' }).append(...parts);
  }

  protected actAs(role: string) {
    this.role = role;
    this.tabIndex = this.flag('disabled') ? -1 : 0;
    this.ariaDisabled = this.flag('disabled') ? 'true' : null;
  }

  private redraw() {
    if (!this.draw || this.changed) return this.changed;
    const changed = new Set<string>();
    this.changed = changed;
    queueMicrotask(() => {
      this.changed = undefined;
      this.draw?.(changed);
    });
    return changed;
  }
}

/** A component whose value a form submits. */
export abstract class Field extends Builtin {
  abstract get value(): unknown;
  abstract reset(): void;
}
