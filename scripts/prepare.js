// Builds the package for `npm pack` and for installs from a git URL. A plain install in a checkout builds nothing.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { join, sep } from 'node:path';

const root = realpathSync(join(import.meta.dirname, '..'));
const { env } = process;
const fromGit = root.includes(`${sep}_cacache${sep}tmp${sep}`);
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';

/** npm hands its own settings down, and `--global` or `--dry-run` would spoil the install in here. */
function run(script) {
  const inherited = /^npm_config_(global|prefix|location|dry_run|omit)$/i;
  const { status } = spawnSync(process.execPath, [join(root, 'scripts', script)], {
    env: Object.fromEntries(Object.entries(env).filter(([name]) => !inherited.test(name))),
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * To prepare a clone, npm runs an install in it, which inherits `--global` (npm/cli#8440) and so links the
 * clone in the place of the package. The clone is deleted afterwards; the package needs a real folder.
 */
function undoGlobalLink() {
  const modules = process.platform === 'win32' ? 'node_modules' : join('lib', 'node_modules');
  const target = join(env.npm_config_global_prefix, modules, env.npm_package_name);
  if (!lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink() || realpathSync(target) !== root)
    return;
  rmSync(target);
  mkdirSync(target);
}

/** The same slip discards the package's one dependency, so a global install from git carries its own copy. */
function carrySqlite() {
  const modules = join(root, 'node_modules');
  if (!existsSync(join(modules, 'libsql'))) return;
  const natives = readdirSync(join(modules, '@libsql')).map((name) => `@libsql/${name}`);
  for (const name of ['libsql', '@neon-rs/load', 'detect-libc', ...natives].filter((name) =>
    existsSync(join(modules, name)),
  ))
    cpSync(join(modules, name), join(root, 'dist', 'node_modules', name), { recursive: true });
}

if (fromGit && env._PACOTE_NO_PREPARE_) {
  if (isGlobal) undoGlobalLink();
} else if (fromGit || env.npm_command === 'pack' || env.npm_command === 'publish' || isGlobal) {
  run('install.js');
  run('build.js');
  if (fromGit && isGlobal) carrySqlite();
}
