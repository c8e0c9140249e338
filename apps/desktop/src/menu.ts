import type { AccountState } from './account.ts';
import type { MachineState } from './machine.ts';
import { t } from './text.ts';
import type { MenuItem } from './webview.ts';

export type Choice = 'open' | 'bind' | 'start' | 'pause' | 'resume' | 'login-on' | 'login-off' | 'quit';

export interface Situation extends MachineState {
  serverUrl: string;
  account?: Omit<AccountState, 'notifications'>;
  startsAtLogin: boolean;
}

/** Never one that works for somebody, or for another server. A revoked machine can be bound again. */
export const mayBind = ({ binding, daemon, account, serverUrl }: Situation) =>
  !!account &&
  !daemon &&
  (!binding || (binding.url === serverUrl && !account.machineIds.includes(binding.machineId)));

function statusOf({ binding, daemon, serverUrl }: Situation) {
  if (!binding) return t.unbound;
  if (!daemon) return t.stopped;
  if (binding.url !== serverUrl) return t.elsewhere(binding.url);
  return daemon.online ? t.online(daemon.runs) : t.offline;
}

/** A single ampersand would mark a shortcut letter. */
const item = (id: Choice, label: string): MenuItem => ({ id, label: label.replaceAll('&', '&&') });
const LINE = { role: 'separator' };

export function trayMenu(now: Situation): MenuItem[] {
  const { binding, daemon, account, startsAtLogin } = now;
  return [
    { label: statusOf(now), enabled: false },
    LINE,
    item('open', t.open),
    account && mayBind(now) && item('bind', t.bind(account.user.displayName)),
    binding && !daemon && item('start', t.start),
    account && (account.paused ? item('resume', t.resume) : item('pause', t.pause)),
    LINE,
    startsAtLogin ? item('login-off', t.noStartAtLogin) : item('login-on', t.startAtLogin),
    item('quit', t.quit),
  ].flatMap((entry) => entry || []);
}

/** On macOS, the editing keys work only through a menu. */
export const MAC_MENU: MenuItem[] = [
  { submenu: { items: [{ role: 'hide' }, { role: 'quit' }] }, label: '' },
  {
    label: t.edit,
    submenu: {
      items: ['undo', 'redo', 'separator', 'cut', 'copy', 'paste', 'selectall'].map((role) => ({ role })),
    },
  },
];
