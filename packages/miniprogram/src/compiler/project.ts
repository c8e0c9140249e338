import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, posix, relative, sep } from 'node:path';
import type { Diagnostic, Sources } from '../contract.ts';

export const lineAt = (text: string, index: number) => text.slice(0, Math.max(0, index)).split('\n').length;

/** Keeps every offset and line where it was. */
export const blank = (text: string, pattern: RegExp) =>
  text.replace(pattern, (part) => part.replace(/[^\n]/g, ' '));

/** A reference in a file: from the app's folder if it begins with a slash. */
export const resolveFrom = (file: string, reference: string) =>
  posix.join(reference.startsWith('/') ? '.' : posix.dirname(file), reference.trim());

export const isPackaged = (path: string) => /(^|\/)(node_modules|miniprogram_npm)\//.test(path);

/**
 * The compiler's only way to the disk. Whatever it reads reaches every viewer, so it reads the listed files and
 * npm packages inside the project, and nothing else. Paths are from the folder of app.json.
 */
export class Project {
  readonly diagnostics: Diagnostic[] = [];
  readonly appFolder: string = '.';
  readonly root: string;
  private readonly files: Set<string>;
  private readonly reported = new Set<string>();

  constructor({ root, files }: Sources) {
    this.root = root;
    this.files = new Set(files);
    const named = this.json<{ miniprogramRoot: unknown }>('project.config.json').miniprogramRoot;
    const candidates = [typeof named === 'string' ? posix.join('.', named, '.') : '.', '.', 'miniprogram'];
    this.appFolder = candidates.find((folder) => this.files.has(posix.join(folder, 'app.json'))) ?? '.';
  }

  get hasErrors() {
    return this.diagnostics.some(({ level }) => level === 'error');
  }

  /** Packages beside the app's folder appear inside it, because the path of a component cannot lead upwards. */
  absolute(path: string) {
    const inside = join(this.root, this.appFolder, path);
    return path.startsWith('node_modules/') && !existsSync(inside) ? join(this.root, path) : inside;
  }

  pathOf(absolute: string) {
    return relative(this.absolute('.'), absolute).split(sep).join('/');
  }

  has(path: string) {
    if (this.files.has(posix.join(this.appFolder, path))) return true;
    const file = this.absolute(path);
    if (!path.includes('node_modules/') || !existsSync(file) || !statSync(file).isFile()) return false;
    const segments = relative(this.root, realpathSync(file)).split(sep);
    return !segments[0]?.startsWith('.') && !segments[0]?.includes(':') && segments.includes('node_modules');
  }

  read(path: string) {
    return this.has(path) ? new TextDecoder().decode(readFileSync(this.absolute(path))) : undefined;
  }

  /** A file that is missing or broken counts as empty. */
  json<T>(path: string): Partial<T> {
    const text = this.read(path) ?? '';
    try {
      return { ...JSON.parse(text.trim() ? text : '{}') };
    } catch (error) {
      const { message } = error as SyntaxError;
      this.report('error', path, message.replace(/\s+/g, ' '), lineAt(text, firstBadOffset(text)));
      return {};
    }
  }

  /** The line on which a file first has this text. */
  lineOf(path: string, text: string) {
    const source = this.read(path) ?? '';
    return lineAt(source, source.indexOf(text));
  }

  report(level: Diagnostic['level'], path: string, message: string, line?: number) {
    const key = [path, message, level === 'error' && line].join('\n');
    if (this.reported.has(key)) return;
    this.reported.add(key);
    this.diagnostics.push({ level, file: posix.join(this.appFolder, path), line, message });
  }
}

/** V8 gives no position for an unexpected token, so this finds the shortest start of the text that is wrong. */
function firstBadOffset(json: string) {
  function isWrong(start: string) {
    try {
      JSON.parse(start);
      return false;
    } catch (error) {
      const { message } = error as SyntaxError;
      return !message.includes('end of JSON') && Number(/position (\d+)/.exec(message)?.[1]) !== start.length;
    }
  }
  let [low, high] = [0, json.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isWrong(json.slice(0, middle + 1))) high = middle;
    else low = middle + 1;
  }
  return low;
}
