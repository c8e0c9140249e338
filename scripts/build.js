// Builds dist/. With `node` or `web` as the argument, only that half.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const dist = process.env.GONGGONG_DIST ?? join(root, 'dist');
const [half] = process.argv.slice(2);

const forNode = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  minifySyntax: true,
  legalComments: 'eof',
  external: ['libsql', 'bufferutil', 'utf-8-validate'],
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: "#!/usr/bin/env node\nimport { createRequire as __require_from } from 'node:module'; const require = __require_from(import.meta.url);",
  },
  logLevel: 'warning',
};

if (!half) rmSync(dist, { recursive: true, force: true });
if (half !== 'web') {
  await Promise.all([
    build({ ...forNode, entryPoints: { gonggong: 'apps/cli/src/main.ts' }, outdir: dist, splitting: true }),
    build({
      ...forNode,
      entryPoints: ['apps/cli/src/machine-main.ts'],
      outfile: join(dist, 'gonggong-daemon.mjs'),
    }),
  ]);
}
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
