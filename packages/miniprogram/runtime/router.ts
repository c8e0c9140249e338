import type { Program } from '../src/contract.ts';
import type { App, LaunchOptions } from './app.ts';
import { Page, queryOf, type Route } from './page.ts';
import { resolvePath } from './paths.ts';
import { drawNavigationBar, TabBar } from './shell/bars.ts';
import { shell } from './shell/dom.ts';
import { reportError } from './shell/notice.ts';
import type { Units } from './units.ts';

const STACK_MAX = 10;
/** Opened from the list of recent mini programs. */
const SCENE = 1001;

/** The stack of pages, by WeChat's rules. A move that breaks one throws WeChat's reason. */
export class Router {
  stack: Page[] = [];
  readonly tabBar: TabBar;
  readonly launchOptions: LaunchOptions;
  /** Pages of the tab bar stay alive behind other tabs. */
  private readonly tabPages = new Map<string, Page>();
  private readonly first: Route;
  private readonly home: Route;

  constructor(
    private readonly program: Program,
    private readonly units: Units,
    private readonly app: App,
  ) {
    const { pages, entryPagePath, tabBar } = program.app;
    const { pathname, search } = parent.location;
    this.home = { path: entryPagePath ?? pages[0] ?? '', search: '' };
    this.first = { path: decodeURI(pathname).slice(1) || this.home.path, search: search.slice(1) };
    this.launchOptions = {
      path: this.first.path,
      query: queryOf(this.first),
      scene: SCENE,
      referrerInfo: {},
    };
    app.launchWith(this.launchOptions);
    this.tabBar = new TabBar(tabBar ?? { list: [] }, ({ pagePath, text }, index) => {
      this.switchTab(`/${pagePath}`);
      this.top?.call('onTabItemTap', { index, pagePath, text });
    });
    // The program may measure the window as it launches.
    this.tabBar.draw(this.first.path);
    this.listen();
  }

  get top() {
    return this.stack.at(-1);
  }

  launch() {
    const exists = this.program.app.pages.includes(this.first.path);
    if (!exists) {
      reportError(`There is no page ${this.first.path}`);
      this.app.call('onPageNotFound', { ...this.launchOptions, isEntryPage: true });
    }
    this.open(exists ? this.first : this.home);
  }

  navigateTo(url: string) {
    const route = this.routeOf(url, false);
    if (this.stack.length >= STACK_MAX) throw new Error('webview count limit exceed');
    this.top?.hide();
    return this.create(route);
  }

  redirectTo(url: string) {
    const route = this.routeOf(url, false);
    this.closeTop();
    this.open(route);
  }

  switchTab(url: string) {
    const { path } = this.routeOf(url, true);
    const kept = this.tabPages.get(path);
    while (this.top && !this.tabBar.has(this.top.route.path)) this.closeTop();
    if (this.top !== kept) this.top?.hide();
    this.stack = kept ? [kept] : [];
    if (kept) this.showTop();
    else this.open({ path, search: '' });
  }

  reLaunch(url: string) {
    const route = this.routeOf(url);
    while (this.top) this.closeTop();
    for (const page of this.tabPages.values()) page.close();
    this.tabPages.clear();
    this.open(route);
  }

  navigateBack(delta = 1) {
    if (this.stack.length < 2) throw new Error('cannot navigate back at first page');
    for (let left = Math.max(1, delta); left > 0 && this.stack.length > 1; left--) this.closeTop();
    this.showTop();
  }

  showTop() {
    const { top } = this;
    if (!top) return;
    const { path, search } = top.route;
    parent.history.replaceState(null, '', `${parent.location.origin}/${path}${search && `?${search}`}`);
    this.drawBars();
    top.show();
  }

  drawBars() {
    const { top } = this;
    if (!top) return;
    const isAstray = top.route.path !== this.home.path && !this.tabBar.has(top.route.path);
    drawNavigationBar(top.config, {
      back: this.stack.length > 1 ? () => this.navigateBack() : undefined,
      home: isAstray ? () => this.reLaunch(`/${this.home.path}`) : undefined,
      refresh: top.config.enablePullDownRefresh ? () => top.call('onPullDownRefresh') : undefined,
    });
    this.tabBar.draw(top.route.path);
  }

  private routeOf(url: string, mustBeTab?: boolean): Route {
    const [, reference = '', search = ''] = /^([^?]*)\??(.*)$/s.exec(String(url).trim()) ?? [];
    const path = resolvePath((this.top?.route ?? this.first).path, reference).slice(1);
    if (!this.program.app.pages.includes(path)) throw new Error(`page "${path}" is not found`);
    if (mustBeTab === true && !this.tabBar.has(path)) throw new Error('can not switch to no-tabBar page');
    if (mustBeTab === false && this.tabBar.has(path)) throw new Error('can not navigate to a tabbar page');
    return { path, search };
  }

  private create(route: Route) {
    const { app, configs } = this.program;
    const isTab = this.tabBar.has(route.path);
    const config = { ...app.window, ...configs[route.path] };
    const page = new Page(this.units, route, config, isTab && Boolean(app.tabBar?.custom));
    this.stack.push(page);
    if (isTab) this.tabPages.set(route.path, page);
    return page;
  }

  private open(route: Route) {
    this.create(route);
    this.showTop();
  }

  private closeTop() {
    this.top?.close();
    this.tabPages.delete(this.stack.pop()?.route.path ?? '');
  }

  private listen() {
    let wasAtBottom = false;
    addEventListener('scroll', () => {
      const room = document.documentElement.scrollHeight - innerHeight - scrollY;
      const isAtBottom = scrollY > 0 && room <= (this.top?.config.onReachBottomDistance ?? 50);
      this.top?.call('onPageScroll', { scrollTop: scrollY });
      if (isAtBottom && !wasAtBottom) this.top?.call('onReachBottom');
      wasAtBottom = isAtBottom;
    });
    shell.addEventListener('visibilitychange', () => {
      if (shell.hidden) this.top?.pause();
      this.app.call(shell.hidden ? 'onHide' : 'onShow', this.launchOptions);
      if (!shell.hidden) this.top?.show();
    });
  }
}
