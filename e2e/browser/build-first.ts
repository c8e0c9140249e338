import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '@gonggong/testkit';

/** `GONGGONG_BUILD=none` tests the last build; `node` or `web` rebuilds only that half. */
export default function buildFirst() {
  const half = process.env.GONGGONG_BUILD;
  if (half === 'none') return;
  execFileSync(process.execPath, [join(ROOT, 'scripts/build.js'), ...(half ? [half] : [])], {
    stdio: 'inherit',
  });
}
