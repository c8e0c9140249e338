import { type ASYNC_CALLS, type DIRECT_CALLS, hasCall, hasComponent } from '../../src/support.ts';
import { Navigator } from '../components/basic.ts';
import type { Router } from '../router.ts';
import { hideToast, showActionSheet, showModal, showToast, type ToastOptions } from '../shell/dialogs.ts';
import { reportError, reportUnsupported } from '../shell/notice.ts';
import type { Instance } from '../units.ts';
import { type Callbacks, settle } from './callbacks.ts';
import { navigationCalls } from './navigation.ts';
import { request } from './request.ts';
import { asyncStorage, directStorage } from './storage.ts';
import { system } from './system.ts';

type Calls<Names extends readonly string[]> = Record<Names[number], (...args: never[]) => unknown>;

/** Names that the language, or a library looking for its own additions, asks any object for. */
const isProbe = (key: string | symbol): key is symbol =>
  typeof key === 'symbol' || /^([^a-z]|then$|toJSON$)/.test(key);

/**
 * Stands for a call that the preview lacks, and for all below it, as in `wx.cloud.database().collection()`.
 * It reports itself and fails as a call fails, so the rest of the program goes on.
 */
function missing(name: string, outcome?: Promise<unknown>): unknown {
  return new Proxy(() => {}, {
    get(target, key) {
      if (outcome && (key === 'then' || key === 'catch' || key === 'finally'))
        return outcome[key].bind(outcome);
      if (key === Symbol.toPrimitive) return () => '';
      return isProbe(key) ? Reflect.get(target, key) : missing(name);
    },
    apply(_target, _this, [options]) {
      reportUnsupported(`wx.${name}`);
      const failed = settle(name, Object(options), () => Promise.reject('not supported in this preview'));
      failed?.catch(() => {});
      return missing(name, failed);
    },
  });
}

export function createWx(router: Router) {
  const navigation = navigationCalls(router);
  const asyncCalls: Calls<typeof ASYNC_CALLS> = {
    ...navigation,
    ...asyncStorage,
    showToast: (options: ToastOptions) => showToast({ ...options, duration: options.duration ?? 1500 }),
    showLoading: ({ title, mask }: ToastOptions) => showToast({ title, mask, icon: 'loading' }),
    hideToast,
    hideLoading: hideToast,
    showModal,
    showActionSheet,
    getSystemInfo: system.getSystemInfoSync,
    getSystemInfoAsync: system.getSystemInfoSync,
    getNetworkType: () => ({ networkType: navigator.onLine ? 'wifi' : 'none' }),
    setClipboardData: ({ data }: { data: string }) => navigator.clipboard.writeText(data),
    hideKeyboard: () => document.activeElement instanceof HTMLElement && document.activeElement.blur(),
  };
  const directCalls: Calls<typeof DIRECT_CALLS> = {
    ...directStorage,
    ...system,
    request,
    getLaunchOptionsSync: () => router.launchOptions,
    getEnterOptionsSync: () => router.launchOptions,
    canIUse: (schema: string) => [hasCall, hasComponent].some((has) => has(schema.replace(/\..*/, ''))),
    nextTick: (callback: () => void) => void setTimeout(callback),
    createSelectorQuery: () => router.top?.instance.createSelectorQuery(),
    createIntersectionObserver: (owner?: Instance, options?: object) =>
      (owner ?? router.top?.instance)?.createIntersectionObserver(options),
  };
  const { navigateTo, redirectTo, switchTab, reLaunch, navigateBack } = navigation;
  const moves = { navigate: navigateTo, redirect: redirectTo, switchTab, reLaunch, navigateBack };
  Navigator.follow = (openType, options) => {
    const move = Object.entries(moves).find(([name]) => name === openType)?.[1];
    if (move) move(options).catch(reportError);
    else reportUnsupported(`<navigator open-type="${openType}">`);
  };

  const wx: Record<string | symbol, unknown> = { ...directCalls };
  for (const [name, work] of Object.entries(asyncCalls))
    wx[name] = (options?: Callbacks) => settle(name, options ?? {}, () => work((options ?? {}) as never));
  return new Proxy(wx, {
    get: (target, key) => (key in target || isProbe(key) ? target[key] : missing(key)),
  });
}
