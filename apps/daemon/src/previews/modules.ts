import { createHash } from 'node:crypto';
import { looksLikeModule } from '@gonggong/protocol';
import { init, parse } from 'es-module-lexer';

const INLINE_MAP = '\n//# sourceMappingURL=data:application/json;';
const MAP_WORTH_MOVING_BYTES = 512;
const MAP_QUERY = /[?&]gonggong-map=([\w-]+)$/;
const IMPORTS_MAX = 5000;

export const lexerReady = init;

/** The source map on a module's last line, and the code before it. */
export function splitSourceMap(source: Buffer) {
  const start = source.lastIndexOf(INLINE_MAP);
  if (start < 0 || source.length - start < MAP_WORTH_MOVING_BYTES) return undefined;
  const rest = source.toString('latin1', start + INLINE_MAP.length).trimEnd();
  const [prefix] = /^(?:charset=utf-?8;)?base64,/i.exec(rest) ?? [];
  const base64 = rest.slice(prefix?.length);
  // Anything else on that line, or after it, could be code.
  if (!prefix || /[^A-Za-z0-9+/=]/.test(base64)) return undefined;
  const code = source.subarray(0, start + 1);
  return { code, base64, version: createHash('sha1').update(code).digest('base64url').slice(0, 12) };
}

/** A map's URL is its module's with one more parameter, so its relative sources resolve as before. */
export function withMapUrl({ code, version }: { code: Buffer; version: string }, path: string) {
  const url = `${path}${path.includes('?') ? '&' : '?'}gonggong-map=${version}`;
  return Buffer.concat([code, Buffer.from(`//# sourceMappingURL=${url}\n`)]);
}

/** If this path asks for a moved source map: its module, and the version of the code that it must fit. */
export function mapRequestOf(path: string) {
  const match = MAP_QUERY.exec(path);
  return match ? { path: path.slice(0, match.index), version: match[1] } : undefined;
}

/** The paths of this origin that a browser is certain to ask for once it has this module. */
export function staticImports(code: Buffer, origin: string, path: string): string[] {
  try {
    const [imports] = parse(code.toString());
    const paths = imports.flatMap(({ n: specifier = '', d: dynamic, a: attributes }) => {
      const url =
        dynamic === -1 &&
        attributes === -1 &&
        /^\.{0,2}\//.test(specifier) &&
        new URL(specifier, origin + path);
      return url && url.origin === origin ? url.pathname + url.search : [];
    });
    return [...new Set(paths)].filter(looksLikeModule).slice(0, IMPORTS_MAX);
  } catch {
    // The browser will report the syntax error, and import nothing.
    return [];
  }
}
