// How the CLI, the server and the daemon are bundled. Every choice here is about idle memory and start-up time.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build, transform } from 'esbuild';

/** An `import` of one of Node's modules evaluates every lazy export of it: for node:http, a whole HTTP client. */
const lazyBuiltins = {
  name: 'lazy-builtins',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'builtin' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)})`,
    }));
  },
};

/** A module named `*.inline.js` runs during the build, and only the values that it exports are bundled. */
const inlineValues = {
  name: 'inline-values',
  setup({ onLoad }) {
    onLoad({ filter: /\.inline\.js$/ }, async ({ path }) => ({
      contents: JSON.stringify({ ...(await import(pathToFileURL(path))) }),
      loader: 'json',
    }));
  },
};

/** Node keeps a module's source in memory. Names stay, for stack traces. */
const compact = {
  target: 'node20.19',
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'eof',
};

const split = {
  ...compact,
  absWorkingDir: join(import.meta.dirname, '..'),
  bundle: true,
  splitting: true,
  platform: 'node',
  format: 'esm',
  plugins: [lazyBuiltins, inlineValues],
  external: ['libsql', 'bufferutil', 'utf-8-validate'],
  logLevel: 'warning',
};

/** Bundled CommonJS packages call `require` for Node's own modules. */
const BANNER =
  "#!/usr/bin/env node\nimport { createRequire as __require_from } from 'node:module'; const require = __require_from(import.meta.url);";

export const bundleCli = (outdir) =>
  build({ ...split, entryPoints: { gonggong: 'apps/cli/src/main.ts' }, outdir, banner: { js: BANNER } });

/** Runs in the one-file daemon, not here: unpacks each chunk when it is first needed. */
function runChunks(chunks, require, meta) {
  const loaded = new Map();
  function load(name) {
    if (!Object.hasOwn(chunks, name)) return require(name);
    if (!loaded.has(name)) {
      loaded.set(name, { exports: {} });
      const packed = Buffer.from(String(chunks[name]).slice('()=>{/*'.length, -'*/}'.length), 'base64');
      // glibc keeps freed blocks of up to 32 MiB. A larger one goes back, and costs only the pages written to.
      const options = packed.length > 20_000 ? { chunkSize: 33 * 2 ** 20 } : {};
      const source = require('node:zlib').gunzipSync(packed, options).toString();
      const chunk = require('node:vm').compileFunction(source, ['module', 'require', '__meta'], {
        filename: name,
      });
      chunk(loaded.get(name), load, meta);
    }
    return loaded.get(name).exports;
  }
  load('./main.js');
}

/**
 * One plain bundle would be parsed whole at every start, and keep code in memory that seldom runs. The price
 * is that the daemon's modules can have no top-level await.
 */
export async function bundleDaemon(outdir) {
  const entryPoints = { main: 'apps/cli/src/machine-main.ts' };
  const { outputFiles } = await build({ ...split, entryPoints, outdir, write: false });
  const asCommonJs = {
    ...compact,
    format: 'cjs',
    platform: 'node',
    banner: '"use strict";',
    define: { 'import.meta': '__meta' },
    supported: { 'dynamic-import': false },
  };
  const chunks = await Promise.all(
    outputFiles.map(async ({ path, text }) => {
      const { code } = await transform(text, asCommonJs);
      // A string literal would be a second copy in memory. A function's text is a view of the file's.
      return `'./${basename(path)}':()=>{/*${gzipSync(code).toString('base64')}*/}`;
    }),
  );
  const table = `{\n${chunks.join(',\n')}\n}`;
  writeFileSync(
    join(outdir, 'gonggong-daemon.mjs'),
    `${BANNER}\n(${runChunks})(${table}, require, import.meta);\n`,
  );
}
