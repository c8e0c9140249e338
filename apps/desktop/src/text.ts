export const APP_NAME = 'Gonggong Space';

const ENGLISH = {
  open: `Open ${APP_NAME}`,
  online: (runs: number) => `This machine is online${runs ? `, with ${runs} running` : ''}`,
  offline: 'This machine cannot reach the server',
  stopped: 'The daemon is not running',
  unbound: 'This machine runs no Bots',
  elsewhere: (url: string) => `This machine serves ${url}`,
  start: 'Start the daemon',
  bind: (name: string) => `Bind this machine to ${name}`,
  bindOffer: 'Click here to let your Bots run on this machine.',
  bound: 'This machine is bound. You can add a Bot now.',
  pause: 'Pause my Bots for teammates',
  resume: 'Resume my Bots for teammates',
  startAtLogin: 'Start at login',
  noStartAtLogin: 'Do not start at login',
  quit: 'Quit (Bots keep running)',
  edit: 'Edit',
  show: 'Open',
  failed: 'That did not work',
  waiting: (url: string) => `Waiting for ${url}…`,
};

const CHINESE: typeof ENGLISH = {
  open: `打开 ${APP_NAME}`,
  online: (runs) => `本机在线${runs ? `，${runs} 个任务运行中` : ''}`,
  offline: '本机连不上服务器',
  stopped: '守护进程没有运行',
  unbound: '本机未运行 Bot',
  elsewhere: (url) => `本机已绑定到 ${url}`,
  start: '启动守护进程',
  bind: (name) => `把本机绑定给 ${name}`,
  bindOffer: '点击这里，让你的 Bot 在本机运行。',
  bound: '本机已绑定，现在可以添加 Bot 了。',
  pause: '暂停向队友共享我的 Bot',
  resume: '恢复向队友共享我的 Bot',
  startAtLogin: '登录时启动',
  noStartAtLogin: '取消登录时启动',
  quit: '退出（Bot 继续运行）',
  edit: '编辑',
  show: '打开',
  failed: '操作未成功',
  waiting: (url) => `正在等待 ${url}…`,
};

/** The system's, which the tray and notifications belong to. */
export const language = Intl.DateTimeFormat().resolvedOptions().locale;
export const t = language.startsWith('zh') ? CHINESE : ENGLISH;
