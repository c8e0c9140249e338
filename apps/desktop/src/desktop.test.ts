import { EventEmitter } from 'node:events';
import { expect, test, vi } from 'vitest';
import { Alerts } from './alerts.ts';
import { entriesFor } from './entries.ts';
import { trayMenu } from './menu.ts';
import { whatIsMissing } from './webview.ts';

test('binding is offered only for a machine that works for nobody', () => {
  const account = { user: { displayName: 'Ana' }, paused: false, machineIds: ['mine'] };
  const offers = (state) =>
    trayMenu({ serverUrl: 'https://a', account, ...state }).flatMap(({ id }) =>
      ['bind', 'start'].includes(id) ? id : [],
    );
  expect(offers({})).toEqual(['bind']);
  expect(offers({ account: undefined })).toEqual([]);
  expect(offers({ binding: { url: 'https://a', machineId: 'mine' } })).toEqual(['start']);
  expect(offers({ binding: { url: 'https://a', machineId: 'revoked' } })).toEqual(['bind', 'start']);
  expect(offers({ binding: { url: 'https://a', machineId: 'bens' }, daemon: {} })).toEqual([]);
  expect(offers({ binding: { url: 'https://b', machineId: 'other' } })).toEqual(['start']);
});

test('an approval is shown once, opens its message, and goes when it is settled; old messages stay quiet', () => {
  const shown = [];
  class Notification extends EventEmitter {
    close = vi.fn();
    constructor() {
      super();
      shown.push(this);
    }
  }
  const chat = { isInUse: false, show: vi.fn() };
  const alerts = new Alerts({ Notification }, '', chat);
  const item = (id, kind) => ({
    id,
    kind,
    subjectId: id,
    groupId: 'g',
    messageId: id,
    actorName: 'Bot',
    text: '',
  });
  const [approval, old, fresh] = [item('a', 'approval'), item('o', 'mention'), item('f', 'mention')];
  alerts.follow([approval, old]);
  alerts.follow([approval, old]);
  expect(shown).toHaveLength(1);
  shown[0].emit('click');
  expect(chat.show).toHaveBeenCalledWith('/g/g?m=a');
  alerts.follow([fresh, old]);
  expect(shown.map(({ close }) => close.mock.calls.length)).toEqual([1, 0]);
});

test("a path with awkward signs stays one word in each system's entries", () => {
  const spec = { id: 'x', launcher: '/home/A & $B/100%/gonggong', icon: '/i.png', userHome: '/u', env: {} };
  const textOf = (platform, kind) => Object.values(entriesFor(platform, spec)[kind].files).join('\n');
  expect(textOf('linux', 'login')).toContain('"/home/A & \\\\$B/100%%/gonggong" desktop --hidden\n');
  expect(textOf('darwin', 'launcher')).toContain("exec '/home/A & $B/100%/gonggong' desktop\n");
  expect(textOf('darwin', 'login')).toContain('<string>/home/A &#38; $B/100%/gonggong</string>');
  expect(textOf('win32', 'login')).toContain('"/home/A & $B/100%%/gonggong" desktop --hidden');
});

test("the loader's error becomes what to install", () => {
  expect(whatIsMissing("/lib/libc.so.6: version `GLIBC_2.39' not found")).toMatch(/^it needs glibc 2.39/);
  expect(whatIsMissing('libxdo.so.3: cannot open shared object file')).toMatch(
    /^libxdo.so.3 is missing.*apt-get/,
  );
});
