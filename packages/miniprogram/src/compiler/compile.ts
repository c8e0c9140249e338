import type { Compiled, Sources } from '../contract.ts';
import { Project } from './project.ts';
import { compileScripts } from './scripts.ts';
import { compileStyle } from './styles.ts';
import { compileTemplates } from './templates.ts';
import { readApp } from './units.ts';

/** Never runs the project's code. What is wrong with it comes back as diagnostics. */
export async function compileProject(sources: Sources): Promise<Compiled> {
  const project = new Project(sources);
  const { diagnostics, appFolder } = project;
  const { app, configs, aliases } = readApp(project);
  const paths = project.hasErrors ? [] : ['app', ...Object.keys(configs)];
  const styles = Object.fromEntries(paths.map((path) => [path, compileStyle(project, path)]));
  const [scripts, templates] = await Promise.all([
    compileScripts(project, paths, aliases),
    compileTemplates(project, configs),
  ]);
  const data = JSON.stringify({ app, configs, styles });
  const start = project.hasErrors
    ? `startPreview(${JSON.stringify(diagnostics)})`
    : `startPreview(${JSON.stringify(diagnostics)}, { ...${data}, scripts: ${scripts}, templates: () => ${templates} })`;
  return { program: start, diagnostics, pages: app.pages, appFolder };
}
