import { type TransformFailure, transform } from 'esbuild';
import { TmplGroup } from 'glass-easel-template-compiler';
import type { UnitConfig } from '../contract.ts';
import { hasComponent, MISSING_COMPONENTS } from '../support.ts';
import { blank, isPackaged, lineAt, type Project, resolveFrom } from './project.ts';

const SYNTAX_TAGS = ['block', 'template', 'import', 'include', 'slot', 'wxs'];
const NOT_MARKUP = /<!--[\s\S]*?-->|<wxs\b[^>]*(?<!\/)>[\s\S]*?<\/wxs>|\{\{[\s\S]*?\}\}/g;
const WXS_REQUIRE = /\brequire\(\s*['"]([^'"]+?)(?:\.wxs)?['"]\s*\)/g;

interface ParseProblem {
  isError: boolean;
  level: string;
  message: string;
  /** From 0. */
  startLine: number;
}

function reportMissingTags(project: Project, file: string, known: Set<string>) {
  const markup = blank(project.read(file) ?? '', NOT_MARKUP);
  for (const { 1: tag = '', index } of markup.matchAll(/<([a-z][\w-]*)/gi)) {
    if (hasComponent(tag) || SYNTAX_TAGS.includes(tag) || known.has(tag)) continue;
    const line = lineAt(markup, index);
    if (MISSING_COMPONENTS.includes(tag)) project.report('unsupported', file, `<${tag}>`, line);
    else project.report('warning', file, `<${tag}> is neither built in nor in usingComponents`, line);
  }
}

/** An expression for the result of `Program['templates']`, with every import, include and WXS module. */
export async function compileTemplates(project: Project, configs: Record<string, UnitConfig>) {
  const group = new TmplGroup();
  const added = new Set<string>();

  /** Whether the file is there and has yet to be added. */
  function claim(file: string, from: string) {
    const name = file.replace(/.*\/|\.\w+$/g, '');
    if (!project.has(file)) project.report('error', from, `There is no ${file}`, project.lineOf(from, name));
    return project.has(file) && !added.has(file) && added.add(file);
  }

  /** WXS is JavaScript, except that `constructor` is a type's name. One syntax error would spoil every template. */
  async function translate(source: string, file: string, firstLine: number) {
    await transform(source, { logLevel: 'silent' }).catch(({ errors }: TransformFailure) => {
      for (const { text, location } of errors)
        project.report('error', file, text, firstLine + (location?.line ?? 1) - 1);
    });
    for (const [, reference = ''] of blank(source, /\/\/.*|\/\*[\s\S]*?\*\//g).matchAll(WXS_REQUIRE))
      await addScript(resolveFrom(file, reference), file);
    return `${source.replace(WXS_REQUIRE, 'require("$1")').replace(/\.constructor\b/g, '$&.name')}\n`;
  }

  async function addScript(path: string, from: string) {
    const file = `${path}.wxs`;
    if (claim(file, from)) group.addScript(path, await translate(project.read(file) ?? '', file, 1));
  }

  async function addTemplate(path: string, from: string, known: Set<string>) {
    const file = `${path}.wxml`;
    if (!claim(file, from)) return;
    const source = project.read(file) ?? '';
    const problems: ParseProblem[] = group.addTmpl(path, source);
    for (const { isError, level, message, startLine } of problems) {
      // WeChat's own compiler refuses an unclosed tag.
      const isFatal = isError || message.includes('end tag');
      if (isFatal || (level === 'Warn' && !isPackaged(file)))
        project.report(isFatal ? 'error' : 'warning', file, message, startLine + 1);
    }
    if (!isPackaged(file)) reportMissingTags(project, file, known);
    for (const name of group.getInlineScriptModuleNames(path)) {
      const script = group.getInlineScript(path, name);
      group.setInlineScript(
        path,
        name,
        await translate(script, file, lineAt(source, source.indexOf(script))),
      );
    }
    for (const script of group.getScriptDependencies(path)) await addScript(script, file);
    for (const template of group.getDirectDependencies(path)) await addTemplate(template, file, known);
  }

  for (const [path, { usingComponents, componentGenerics }] of Object.entries(configs))
    await addTemplate(path, 'app.json', new Set(Object.keys({ ...usingComponents, ...componentGenerics })));
  return group.getTmplGenObjectGroups();
}
