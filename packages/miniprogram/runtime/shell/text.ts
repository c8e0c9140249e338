const en = {
  approximation: 'Approximation',
  explanation: 'Not running in WeChat',
  problems: (count: number) => `${count} ${count === 1 ? 'problem' : 'problems'}`,
  broken: 'It does not compile',
  unsupported: (name: string) => `${name} is not supported in this preview`,
  back: 'Back',
  home: 'Home',
  refresh: 'Pull down to refresh',
  ok: 'OK',
  cancel: 'Cancel',
};

const zh: typeof en = {
  approximation: '近似预览',
  explanation: '在浏览器中运行，并非微信环境',
  problems: (count) => `${count} 个问题`,
  broken: '编译失败',
  unsupported: (name) => `此预览不支持 ${name}`,
  back: '返回',
  home: '首页',
  refresh: '下拉刷新',
  ok: '确定',
  cancel: '取消',
};

export const isChinese = navigator.language.toLowerCase().startsWith('zh');
export const t = isChinese ? zh : en;
