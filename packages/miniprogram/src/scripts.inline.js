// The two programs that run outside the daemon, as text. The build runs this file and keeps only its exports.
import { join } from 'node:path';
import { buildSync } from 'esbuild';

/** Packages stay outside: they are found in the toolchain's folder when the script is used. */
const bundle = (entry, options) =>
  buildSync({
    entryPoints: [join(import.meta.dirname, entry)],
    bundle: true,
    packages: 'external',
    target: 'es2022',
    minifyWhitespace: true,
    write: false,
    ...options,
  }).outputFiles[0].text;

export const compilerScript = bundle('compiler/worker.ts', { platform: 'node', format: 'cjs' });
export const runtimeScript = bundle('../runtime/main.ts', { format: 'esm', loader: { '.css': 'text' } });
