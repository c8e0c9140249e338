import { type AppConfig, CUSTOM_TAB_BAR, type UnitConfig } from '../contract.ts';
import { type Aliases, placesOf } from './lookup.ts';
import { type Project, resolveFrom } from './project.ts';

interface Subpackage {
  root?: string;
  pages?: string[];
}

interface AppFile extends AppConfig, Pick<UnitConfig, 'usingComponents'> {
  subpackages: Subpackage[];
  subPackages: Subpackage[];
  resolveAlias: Aliases;
}

const listOf = <T>(value: T[] | undefined) => (Array.isArray(value) ? value.filter(Boolean) : []);
const pagePath = (path: unknown) => resolveFrom('app.json', String(path));

/** app.json, and the configuration of every page and of every component that one of them uses. */
export function readApp(project: Project) {
  const file = project.json<AppFile>('app.json');
  const aliases = file.resolveAlias ?? {};
  const configs: Record<string, UnitConfig> = {};
  const fail = (path: string, near: string, message: string) =>
    project.report('error', path, message, project.lineOf(path, near));

  function findComponent(from: string, reference: string) {
    const path = placesOf(project, from, reference, aliases)
      .flatMap((place) => [place, `${place}/index`])
      .find((place) => project.has(`${place}.wxml`));
    if (path) return `/${addUnit(path)}`;
    if (/^(plugin:|weui-miniprogram\/)/.test(reference))
      project.report('unsupported', from, `${reference} comes from WeChat`, project.lineOf(from, reference));
    else fail(from, reference, `There is no component at ${reference}`);
  }

  function resolveAll(from: string, using: Record<string, string> = {}) {
    const found = Object.entries(using ?? {}).flatMap(([tag, reference]) => {
      const path = findComponent(from, String(reference));
      return path ? [[tag, path] as const] : [];
    });
    return Object.fromEntries(found);
  }

  function addUnit(path: string) {
    if (Object.hasOwn(configs, path)) return path;
    const from = `${path}.json`;
    const config = project.json<UnitConfig>(from);
    configs[path] = config;
    config.usingComponents = resolveAll(from, config.usingComponents);
    for (const generic of Object.values(config.componentGenerics ?? {}))
      if (generic !== true && generic?.default) generic.default = findComponent(from, generic.default);
    return path;
  }

  const subpages = listOf(file.subpackages ?? file.subPackages).flatMap(({ root, pages }) =>
    listOf(pages).map((page) => `${root}/${page}`),
  );
  const pages = [...listOf(file.pages), ...subpages].map(pagePath);
  if (!project.has('app.json'))
    project.report(
      'error',
      'app.json',
      'It is missing. For Taro or uni-app, build first and show the output folder',
    );
  else if (pages.length === 0 && !project.hasErrors) fail('app.json', '"pages"', '"pages" must list a page');
  for (const page of pages) {
    if (project.has(`${page}.wxml`)) addUnit(page);
    else fail('app.json', page, `There is no ${page}.wxml`);
  }

  const list = listOf(file.tabBar?.list).map((tab) => ({ ...tab, pagePath: pagePath(tab.pagePath) }));
  for (const tab of list)
    if (!pages.includes(tab.pagePath))
      fail('app.json', tab.pagePath, `The tab ${tab.pagePath} is not in "pages"`);
  if (file.tabBar?.custom) findComponent('app.json', `/${CUSTOM_TAB_BAR}`);

  const everywhere = resolveAll('app.json', file.usingComponents);
  for (const config of Object.values(configs))
    config.usingComponents = { ...everywhere, ...config.usingComponents };
  const app: AppConfig = {
    pages,
    entryPagePath: file.entryPagePath && pagePath(file.entryPagePath),
    window: file.window,
    tabBar: { ...file.tabBar, list },
  };
  return { app, configs, aliases };
}
