// `npm start`: installs and builds what is out of date, then becomes `gonggong up`.
// It must parse on any Node, so that an old one is told so.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(
    `gonggong: this is Node ${process.versions.node}; get 20.19 or later from https://nodejs.org`,
  );
  process.exit(1);
}

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = process.env.GONGGONG_DIST || join(root, 'dist');

function run(script, ...args) {
  const { status } = spawnSync(process.execPath, [join(root, 'scripts', script), ...args], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(status || 1);
}

function filesUnder(path) {
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === 'node_modules' || entry.name.endsWith('.tsbuildinfo')) return [];
    return entry.isDirectory() ? filesUnder(join(path, entry.name)) : join(path, entry.name);
  });
}

/** By content, because checkouts and copies change the times of files. */
function sourceHash() {
  const hash = createHash('sha256');
  const files = ['apps', 'packages', 'scripts'].flatMap((folder) => filesUnder(join(root, folder)));
  for (const file of [...files.sort(), join(root, 'package.json'), join(root, 'package-lock.json')])
    hash.update(file.slice(root.length)).update(readFileSync(file));
  return hash.digest('hex');
}

run('install.js');
const stamp = join(dist, '.built-from');
const wanted = sourceHash();
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
  console.error('Building…');
  run('build.js');
  writeFileSync(stamp, wanted);
}

// npm passes a signal to the shell that runs this script, and some shells end without passing it on.
const { ppid } = process;
const orphaned = setInterval(() => {
  if (process.ppid === ppid || !process.env.npm_lifecycle_event) return;
  clearInterval(orphaned);
  process.kill(process.pid, 'SIGTERM');
}, 200).unref();

// In this same process, so that signals and the exit code need no passing on.
// npm runs scripts in the checkout, but paths in the arguments are meant from where it was called.
process.chdir(process.env.INIT_CWD || process.cwd());
process.argv.splice(1, 1, join(dist, 'gonggong.js'), 'up');
import(pathToFileURL(process.argv[1]).href);
