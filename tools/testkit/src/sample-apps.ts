import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

/** Real dev servers for previews. Their packages are installed on first use, into the system's temp folder. */
const REACT = { react: '19', 'react-dom': '19' };
const VITE = { ...REACT, vite: '8', '@vitejs/plugin-react': '6' };

async function install(dependencies: Record<string, string>) {
  const manifest = JSON.stringify({ private: true, dependencies });
  const name = createHash('sha256').update(manifest).digest('hex').slice(0, 12);
  const cache = join(realpathSync(tmpdir()), `gonggong-sample-app-${process.getuid?.() ?? 0}-${name}`);
  if (existsSync(cache)) return cache;
  const aside = mkdtempSync(`${cache}.`);
  try {
    writeFileSync(join(aside, 'package.json'), manifest);
    await promisify(execFile)(
      'npm',
      ['install', '--prefix', aside, '--ignore-scripts', '--no-audit', '--no-fund'],
      { cwd: aside },
    );
    if (!existsSync(cache)) renameSync(aside, cache);
  } finally {
    rmSync(aside, { recursive: true, force: true });
  }
  return cache;
}

/** A fresh project below the installed packages, where Node and bundlers find them. */
async function project(dependencies: Record<string, string>, files: Record<string, string>) {
  const cache = await install(dependencies);
  const dir = mkdtempSync(join(cache, 'project-'));
  function write(name: string, content: string) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    dir,
    write,
    run: (program: string, args: string) =>
      `cd ${dir} && node ${join(cache, 'node_modules', program)} ${args}`,
    remove: () => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }),
  };
}

/** Vite with its template's configuration. `src/App.jsx` is among `files`. */
export async function viteApp(files: Record<string, string>, dependencies: Record<string, string> = {}) {
  const app = await project(
    { ...VITE, ...dependencies },
    {
      'package.json': '{"type":"module"}',
      'vite.config.js': "import react from '@vitejs/plugin-react';\nexport default { plugins: [react()] };",
      'index.html':
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>App</title><link rel="icon" href="data:,"><div id="root"></div><script type="module" src="/src/main.jsx"></script>',
      'src/main.jsx': `import { createRoot } from 'react-dom/client';
import App from './App.jsx';
createRoot(document.getElementById('root')).render(<App />);`,
      ...files,
    },
  );
  return { ...app, vite: (args: string) => app.run('vite/bin/vite.js', args) };
}

/** Next.js with no configuration. `app/page.js` is among `files`. */
export async function nextApp(files: Record<string, string>) {
  const app = await project(
    { ...REACT, next: '16' },
    {
      'package.json': '{}',
      'app/layout.js':
        'export default function Layout({ children }) { return <html lang="en"><body>{children}</body></html>; }',
      // In development Next.js asks npm for its latest version, which a test must not.
      'offline.cjs': `const { fetch } = globalThis;
globalThis.fetch = (url, ...rest) =>
  /^https:/.test(url.url ?? url) ? Promise.reject(new Error('Offline')) : fetch(url, ...rest);`,
      ...files,
    },
  );
  return {
    ...app,
    dev: (port: number) => app.run('next/dist/bin/next', `dev --hostname 127.0.0.1 --port ${port}`),
    env: { NEXT_TELEMETRY_DISABLED: '1', NODE_OPTIONS: `--require ${join(app.dir, 'offline.cjs')}` },
  };
}
