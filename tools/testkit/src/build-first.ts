import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from './processes.ts';

/** Tests run the built program, as users do. */
export function setup() {
  execFileSync(process.execPath, [join(ROOT, 'scripts/build.js'), 'node'], { stdio: 'inherit' });
}
