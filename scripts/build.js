// Builds dist/. With `node` or `web` as the argument, only that half.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundleCli, bundleDaemon } from './node-bundle.js';

const root = join(import.meta.dirname, '..');
const dist = process.env.GONGGONG_DIST ?? join(root, 'dist');
const [half] = process.argv.slice(2);

if (!half) rmSync(dist, { recursive: true, force: true });
// `npm start` trusts this stamp, and writes it again after a whole build of its own.
rmSync(join(dist, '.built-from'), { force: true });
mkdirSync(dist, { recursive: true });
if (half !== 'web') await Promise.all([bundleCli(dist), bundleDaemon(dist)]);
if (half !== 'node') {
  const vite = await import('vite');
  await vite.build({
    root: join(root, 'apps/web'),
    logLevel: 'warn',
    build: { outDir: join(dist, 'web'), emptyOutDir: true },
  });
  // At the root and under a fixed name, so that it serves the whole origin and a browser finds its next version.
  await build({
    absWorkingDir: root,
    entryPoints: ['apps/web/service-worker/main.ts'],
    outfile: join(dist, 'web/service-worker.js'),
    bundle: true,
    minify: true,
    target: 'es2022',
    logLevel: 'warning',
  });
}
