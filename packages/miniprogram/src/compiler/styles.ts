import { CssSyntaxError, parse, type Root } from 'postcss';
import selectorParser from 'postcss-selector-parser';
import { HOST_MARK, SCOPE_MARK } from '../contract.ts';
import { convertRpx } from '../rpx.ts';
import { placesOf } from './lookup.ts';
import type { Project } from './project.ts';

const selectors = selectorParser((root) => {
  const raw = (value: string) => selectorParser.string({ value });
  root.walk((node) => {
    const { before = '', after = '' } = node.spaces;
    const text = String(node).trim();
    const replace = (value: string) => void node.replaceWith(raw(before + value + after));
    // The parser takes the `2n` and `odd` of :nth-child() for tags.
    const isCount = node.parent?.parent?.value?.startsWith(':nth-');
    if (node.type === 'class') replace(`.${SCOPE_MARK}${text.slice(1)}`);
    else if (node.type === 'tag' && !isCount) replace(text === 'page' ? 'body' : `wx-${text}`);
    // In the document, an id has a prefix for its component.
    else if (node.type === 'id') replace(`:is(${text},[id$=${JSON.stringify(`--${node.value}`)}])`);
    else if (node.type === 'pseudo' && text === ':host') replace(`[wx-host="${HOST_MARK}"]`);
  });
});

function load(project: Project, path: string, importers: string[]): Root | undefined {
  try {
    // `map: false`, or a comment could name any file on the machine to be read as a source map.
    const sheet = parse(project.read(path) ?? '', { map: false });
    sheet.walkRules((rule) => {
      if (rule.parent && 'name' in rule.parent && String(rule.parent.name).endsWith('keyframes')) return;
      rule.selector = selectors.processSync(rule);
    });
    sheet.walkDecls((declaration) => {
      declaration.value = convertRpx(declaration.value);
    });
    sheet.walkAtRules('import', (rule) => {
      const reference = rule.params.replace(/^url\(|\)$|['"]/g, '');
      const found = placesOf(project, path, reference)
        .flatMap((place) => (place.endsWith('.wxss') ? place : `${place}.wxss`))
        .find((place) => project.has(place));
      if (!found) project.report('error', path, `There is no ${reference}`, rule.source?.start?.line);
      const isNew = found && found !== path && !importers.includes(found);
      rule.replaceWith((isNew && load(project, found, [...importers, path])?.nodes) || []);
    });
    return sheet;
  } catch (error) {
    if (error instanceof CssSyntaxError) project.report('error', path, error.reason, error.line);
    else project.report('error', path, String(error));
  }
}

/** A unit's WXSS as CSS, with its imports in place. */
export function compileStyle(project: Project, unit: string) {
  const other = ['less', 'scss', 'sass'].find((ending) => project.has(`${unit}.${ending}`));
  if (other && !project.has(`${unit}.wxss`))
    project.report('unsupported', `${unit}.${other}`, 'Less and Sass; compile it to WXSS first');
  return load(project, `${unit}.wxss`, [])?.toString() ?? '';
}
