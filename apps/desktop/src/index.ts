import { EventEmitter, once } from 'node:events';
import { realpathSync } from 'node:fs';
import { askLockHolder, Home, lockHome } from '@gonggong/daemon';
import { messageOf } from '@gonggong/protocol';
import { openBrowserWindow } from './browser-window.ts';
import { systemEntries } from './entries.ts';
import { Machine } from './machine.ts';
import { chooseServer, type ServerChoice } from './settings.ts';
import { startShell } from './shell.ts';
import { loadWebview } from './webview.ts';

export interface DesktopOptions extends ServerChoice {
  /** The one-file daemon, if that is what runs. */
  ownFile?: string;
  /** Start in the tray. */
  hidden?: boolean;
  /** Use the browser's window, and install nothing. */
  browser?: boolean;
  startAtLogin?: boolean;
}

const scriptOf = (ownFile?: string) => ownFile ?? realpathSync(process.argv[1] ?? '');

export async function removeEntries(home: Home, ownFile?: string) {
  const entries = await systemEntries(home, scriptOf(ownFile));
  await Promise.all([entries.set('launcher', false), entries.set('login', false)]);
}

/** The app's composition root. Resolves when the app has quit, or has left the chat to another process. */
export async function runDesktop(home: Home, options: DesktopOptions) {
  const { hidden = false, startAtLogin } = options;
  const server = await chooseServer(home, options);
  const script = scriptOf(options.ownFile);
  const entries = await systemEntries(home, script);
  await entries.set('launcher', true);
  if (startAtLogin !== undefined) await entries.set('login', startAtLogin);
  const machine = new Machine(home, server, script);
  await machine.start();

  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY)
    throw new Error(`There is no desktop here, since DISPLAY is not set. Open ${server.url} in a browser`);
  const own = new Home(home.path('desktop'));
  const running = await askLockHolder(own, hidden ? 'status' : 'open');
  if (running) {
    const quitFirst = running.result === server.url ? '' : ` Quit it to open ${server.url}.`;
    return console.log(`The app is running already.${quitFirst}`);
  }
  if (server.ca)
    console.log(
      `The window trusts only the system's CAs. If it refuses the server, add ${server.url}/api/ca.pem to them.`,
    );

  const events = new EventEmitter<{ open: []; quit: [] }>();
  const unlock = await lockHome(own, async (command) => {
    if (command === 'open') events.emit('open');
    return server.url;
  });
  async function openNative() {
    let packages = 0;
    const native = await loadWebview(
      home,
      () => packages++ || console.log('Installing the native window, once…'),
    );
    return startShell({ native, home, server, machine, entries, hidden, quit: () => events.emit('quit') });
  }
  const chat = options.browser
    ? undefined
    : await openNative().catch((error) => {
        console.error(`The native window cannot open: ${messageOf(error)}`);
        console.error(
          "A browser's window takes its place. It has no tray; bind this machine under Machines.",
        );
      });
  if (chat) {
    events.on('open', () => chat.show());
    console.log('The app is running.');
    await once(events, 'quit');
  } else if (!hidden) await openBrowserWindow(home, server.url);
  unlock();
}
