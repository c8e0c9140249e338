import { findBrowser, type Home } from '@gonggong/daemon';
import { openInBrowser, startDetached } from './detached.ts';

/** The chat in a window of Chrome, Chromium or Edge with no browser controls, or else in the default browser. */
export async function openBrowserWindow(home: Home, url: string) {
  const browser = findBrowser(process.env);
  if (!browser) {
    return openInBrowser(url).catch(() => {
      throw new Error(`There is no browser on this machine. Install Chromium, or open ${url} elsewhere`);
    });
  }
  await startDetached([
    browser,
    `--app=${url}`,
    `--user-data-dir=${home.folder('desktop', 'browser')}`,
    ...['--no-first-run', '--no-default-browser-check', '--window-size=1280,820'],
    // Chrome refuses to start as root with its sandbox.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ]);
}
