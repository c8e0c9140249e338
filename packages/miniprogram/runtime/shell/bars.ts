import type { Tab, TabBarConfig, WindowConfig } from '../../src/contract.ts';
import { assetUrl } from '../paths.ts';
import { coloured, h, shell, shellPart } from './dom.ts';
import { t } from './text.ts';

type Actions = Record<'back' | 'home' | 'refresh', (() => void) | undefined>;

export function drawNavigationBar(config: WindowConfig & { isLoading?: boolean }, actions: Actions) {
  const { navigationBarTitleText: title = '', navigationBarTextStyle, navigationBarBackgroundColor } = config;
  const button = (name: keyof Actions) =>
    actions[name] &&
    h('button', { className: name, ariaLabel: t[name], title: t[name], onclick: actions[name] });
  // WeChat's own default is white on black.
  const color = navigationBarTextStyle === 'black' ? '#000' : '#fff';
  const bar = coloured(shellPart('navigation'), color, navigationBarBackgroundColor ?? '#000');
  bar.hidden = config.navigationStyle === 'custom';
  bar.replaceChildren(
    button('back') ?? button('home') ?? h('span'),
    h('h1', {}, config.isLoading && h('i', { className: 'spinner' }), String(title)),
    button('refresh') ?? h('span'),
  );
  shell.title = title;
}

export class TabBar {
  isHidden = false;
  /** An empty badge is a red dot. */
  private readonly tabs: (Tab & { badge?: string })[];
  private current = '';

  constructor(
    private readonly config: TabBarConfig,
    private readonly onPick: (tab: Tab, index: number) => void,
  ) {
    this.tabs = config.list;
  }

  has(path: string) {
    return this.tabs.some(({ pagePath }) => pagePath === path);
  }

  change(index: number, changes: Partial<Tab> & { badge?: string }) {
    const tab = this.tabs[index];
    if (!tab) throw new Error('tabbar item not found');
    Object.assign(tab, changes);
    this.draw();
  }

  draw(current = this.current) {
    this.current = current;
    const { color = '#7a7e83', selectedColor = '#07c160', backgroundColor = '#fff', custom } = this.config;
    const bar = coloured(shellPart('tabs'), color, backgroundColor);
    bar.hidden = this.isHidden || Boolean(custom) || !this.has(current);
    const buttons = this.tabs.map((tab, index) => {
      const isCurrent = tab.pagePath === current;
      const icon = (isCurrent && tab.selectedIconPath) || tab.iconPath;
      const button = h(
        'button',
        { ariaCurrent: isCurrent ? 'page' : null, onclick: () => this.onPick(tab, index) },
        Boolean(icon) && h('img', { src: assetUrl('', icon ?? ''), alt: '' }),
        h('span', {}, tab.text),
        tab.badge !== undefined && h('mark', {}, tab.badge),
      );
      return coloured(button, isCurrent ? selectedColor : color);
    });
    bar.replaceChildren(...buttons);
  }
}
