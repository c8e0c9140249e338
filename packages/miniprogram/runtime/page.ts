import { Component, type GeneralBackendElement } from 'glass-easel';
import type { Root } from 'glass-easel-miniprogram-adapter';
import { CUSTOM_TAB_BAR, type WindowConfig } from '../src/contract.ts';
import { callHook } from './app.ts';
import { EventChannel } from './event-channel.ts';
import { h } from './shell/dom.ts';
import type { Instance, Units } from './units.ts';

export interface Route {
  path: string;
  /** As it was written. WeChat hands values to the page without decoding them. */
  search: string;
}

export const queryOf = ({ search }: Route): Record<string, string> =>
  Object.fromEntries(
    search
      .split('&')
      .filter(Boolean)
      .map((pair) => [pair.replace(/=.*/s, ''), pair.replace(/^[^=]*=?/, '')]),
  );

/** One open page. Only the page in front has its styles switched on, so pages cannot style one another. */
export class Page {
  readonly instance: Instance;
  readonly channel = new EventChannel();
  private readonly container = h('div', { className: 'wx-page', hidden: true });
  private readonly style: HTMLStyleElement;
  private readonly roots: Root[];
  private scrollTop = 0;
  private state: 'new' | 'shown' | 'hidden' | 'closed' = 'new';

  constructor(
    units: Units,
    readonly route: Route,
    readonly config: WindowConfig & { isLoading?: boolean },
    hasCustomTabBar: boolean,
  ) {
    const paths = [route.path, ...(hasCustomTabBar ? [CUSTOM_TAB_BAR] : [])];
    const root = units.create(route.path);
    const tabBar = hasCustomTabBar ? units.create(CUSTOM_TAB_BAR) : undefined;
    this.roots = tabBar ? [root, tabBar] : [root];
    this.style = h('style', { textContent: units.stylesOf(paths) });
    this.instance = Object.assign(root.get() as Instance, {
      route: route.path,
      options: queryOf(route),
      getOpenerEventChannel: () => this.channel,
      getTabBar: () => tabBar?.get(),
    });
  }

  call(name: string, ...args: unknown[]) {
    callHook(this.instance, name, ...args);
  }

  show() {
    if (this.state === 'shown') return;
    const isNew = this.state === 'new';
    this.state = 'shown';
    document.head.append(this.style);
    this.container.hidden = false;
    if (isNew) this.attach();
    scrollTo(0, this.scrollTop);
    this.instance._$.triggerPageLifetime('show', []);
    this.call('onShow');
    if (isNew) setTimeout(() => this.state !== 'closed' && this.call('onReady'));
  }

  /** The page stays on the screen while the whole app is in the background. */
  pause() {
    if (this.state !== 'shown') return;
    this.state = 'hidden';
    this.scrollTop = scrollY;
    this.instance._$.triggerPageLifetime('hide', []);
    this.call('onHide');
  }

  hide() {
    this.pause();
    this.container.hidden = true;
    this.style.remove();
  }

  close() {
    this.state = 'closed';
    this.call('onUnload');
    for (const root of this.roots) root.release();
    this.container.remove();
    this.style.remove();
  }

  private attach() {
    const query = queryOf(this.route);
    const { _$: component } = this.instance;
    const properties = Object.entries(query).filter(([name]) => Component.hasProperty(component, name));
    if (properties.length > 0) component.setData(Object.fromEntries(properties));
    document.body.append(this.container);
    for (const root of this.roots) {
      const ends = [this.container, this.container.appendChild(h('div'))];
      root.attach(...(ends as unknown as [GeneralBackendElement, GeneralBackendElement]));
    }
    this.call('onLoad', query);
  }
}
