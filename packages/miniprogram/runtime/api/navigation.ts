import type { Tab } from '../../src/contract.ts';
import type { Page } from '../page.ts';
import type { Router } from '../router.ts';

type Url = { url: string };
type Index = { index: number };

export function navigationCalls(router: Router) {
  const { tabBar } = router;
  /** A move waits for the hook that asked for it to finish. */
  const later =
    <T>(move: (options: T) => unknown) =>
    (options: T) =>
      Promise.resolve(options).then(move);

  function configure(changes: Page['config']) {
    Object.assign(router.top?.config ?? {}, changes);
    router.drawBars();
  }

  function hideTabBar(isHidden: boolean) {
    tabBar.isHidden = isHidden;
    tabBar.draw();
  }

  return {
    navigateTo: later(({ url, events = {} }: Url & { events?: Record<string, () => void> }) => {
      const { channel } = router.navigateTo(url);
      for (const [name, listener] of Object.entries(events)) channel.on(name, listener);
      router.showTop();
      return { eventChannel: channel };
    }),
    redirectTo: later(({ url }: Url) => router.redirectTo(url)),
    switchTab: later(({ url }: Url) => router.switchTab(url)),
    reLaunch: later(({ url }: Url) => router.reLaunch(url)),
    navigateBack: later(({ delta }: { delta?: number }) => router.navigateBack(delta)),
    pageScrollTo({
      scrollTop,
      selector,
      duration,
    }: {
      scrollTop?: number;
      selector?: string;
      duration?: number;
    }) {
      const behavior = duration === 0 ? 'instant' : 'smooth';
      const target: unknown =
        selector && router.top?.instance._$.getShadowRoot()?.querySelector(selector)?.getBackendElement();
      if (target instanceof Element) target.scrollIntoView({ behavior });
      else scrollTo({ top: scrollTop, behavior });
    },
    setNavigationBarTitle: ({ title }: { title: string }) => configure({ navigationBarTitleText: title }),
    setNavigationBarColor: ({
      frontColor,
      backgroundColor,
    }: {
      frontColor: string;
      backgroundColor: string;
    }) =>
      configure({
        navigationBarTextStyle: frontColor === '#000000' ? 'black' : 'white',
        navigationBarBackgroundColor: backgroundColor,
      }),
    showNavigationBarLoading: () => configure({ isLoading: true }),
    hideNavigationBarLoading: () => configure({ isLoading: false }),
    startPullDownRefresh: later(() => router.top?.call('onPullDownRefresh')),
    stopPullDownRefresh: () => configure({ isLoading: false }),
    showTabBar: () => hideTabBar(false),
    hideTabBar: () => hideTabBar(true),
    setTabBarBadge: ({ index, text }: Index & { text: string }) =>
      tabBar.change(index, { badge: String(text) }),
    removeTabBarBadge: ({ index }: Index) => tabBar.change(index, { badge: undefined }),
    showTabBarRedDot: ({ index }: Index) => tabBar.change(index, { badge: '' }),
    hideTabBarRedDot: ({ index }: Index) => tabBar.change(index, { badge: undefined }),
    setTabBarItem: ({ index, ...item }: Index & Omit<Tab, 'pagePath'>) => tabBar.change(index, item),
  };
}
