// Synthetic chat text, the same on every run. Both vocabularies are ranked, the commonest word first.

/** Park and Miller's generator. */
function seededRandom(seed: number) {
  return () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
}

function vocabulary(common: string, size: number, invent: (random: () => number) => string) {
  const random = seededRandom(size);
  const words = new Set(common.split(' '));
  while (words.size < size) words.add(invent(random));
  return [...words];
}

const pick = (from: string, random: () => number) => from.charAt(Math.floor(random() * from.length));

export const ENGLISH = vocabulary(
  'the to is we it in for that on this test build with not can fix deploy error server branch review should merge ' +
    'user login page now after when failing database release config please check update works again cache request',
  50_000,
  (random) =>
    Array.from(
      { length: 2 + Math.floor(random() * 3) },
      () => pick('bcdfghklmnprstvw', random) + pick('aeiou', random),
    ).join(''),
);

export const CHINESE = vocabulary(
  '的 了 我们 这个 测试 问题 已经 部署 可以 需要 数据库 接口 修复 登录 页面 配置 发布 分支 服务器 请求',
  20_000,
  (random) =>
    String.fromCharCode(...Array.from({ length: 2 }, () => 0x4e00 + Math.floor(random() ** 2 * 3000))),
);

/** Returns the way to get the next message. */
export function chatter(): () => string {
  const random = seededRandom(1);
  const draw = (words: string[]) => words[Math.floor((words.length + 1) ** random()) - 1] ?? '';
  function word() {
    const roll = random();
    if (roll > 0.03) return draw(ENGLISH);
    const [first, second] = [draw(ENGLISH), draw(ENGLISH)];
    return roll > 0.01
      ? first + second.charAt(0).toUpperCase() + second.slice(1)
      : `src/${first}/${second}.ts`;
  }
  return () => {
    const length = random() < 0.002 ? 400 : 3 + Math.floor(random() ** 2 * 30);
    if (random() > 0.3) return Array.from({ length }, word).join(' ');
    return Array.from({ length }, () => (random() < 0.1 ? ` ${word()} ` : draw(CHINESE))).join('');
  };
}
