import { type GeneralComponent, safeCallback, type template } from 'glass-easel';
import { type component, MiniProgramEnv, type types } from 'glass-easel-miniprogram-adapter';
import { HOST_MARK, type Program, SCOPE_MARK } from '../src/contract.ts';
import { createBackend, useBuiltins } from './backend.ts';
import { formFields } from './components/form.ts';

type Template = template.ComponentTemplate['content'];

/** The `this` of a page or a component. */
export type Instance = component.GeneralComponent & { _$: GeneralComponent };

interface Definition {
  behaviors?: unknown[];
  options?: Pick<types.ComponentStaticConfig, 'styleIsolation' | 'addGlobalClass'>;
}

/** Defines pages and components when they are first needed, by running their scripts. */
export class Units {
  private readonly context = createBackend();
  private readonly env = new MiniProgramEnv();
  private readonly backend = this.env.associateBackend(this.context);
  private readonly space = this.env.createCodeSpace('', true);
  private readonly formField = this.space
    .behavior()
    .definition({ properties: { name: String, value: null } })
    .register();
  private readonly loaded = new Set<string>();
  /** By unit, once it is defined. */
  private readonly css = new Map<string, string>();
  private templates?: Record<string, Template>;
  private running = '';

  /** The program supplies these definitions, so they have no types to check. */
  readonly constructors = {
    Page: (definition: Definition) => this.define(definition, true),
    Component: (definition: Definition) => this.define(definition, false),
    Behavior: (definition: Definition) =>
      this.space.behavior().definition(this.withBehaviors(definition)).register(),
  };

  constructor(private readonly program: Program<Template>) {
    const components = this.space.getComponentSpace();
    const { formField } = this;
    useBuiltins(components);
    // glass-easel leaves `ready` to its host.
    const common = components.define().lifetime('attached', function () {
      const instance = this as unknown as Instance;
      const element: unknown = instance._$.getBackendElement();
      if (element instanceof Element && instance.hasBehavior(formField)) formFields.set(element, instance);
      setTimeout(() => instance._$.triggerLifetime('ready', []));
    });
    this.space.setOverallBehavior(common.registerBehavior().general());
  }

  /** A unit without a script, or whose script fails, still shows its template. */
  load(path: string) {
    if (this.loaded.has(path)) return;
    this.loaded.add(path);
    for (const used of this.usedBy(path)) this.load(used);
    this.running = path;
    safeCallback('Script', () => this.program.scripts[path]?.(), undefined, [], path);
    if (path !== 'app' && !this.css.has(path)) this.define({}, false);
  }

  create(path: string) {
    this.load(path);
    return this.backend.createRoot('page', this.space, path);
  }

  /** The styles of the app, of every component below these units, and of the units themselves, in that order. */
  stylesOf(paths: string[]) {
    const all = new Set(paths);
    for (const path of all) for (const used of this.usedBy(path)) all.add(used);
    const own = [...all].reverse().map((path) => this.css.get(path));
    return [this.program.styles.app?.replaceAll(SCOPE_MARK, ''), ...own].join('\n');
  }

  private usedBy(path: string) {
    const { usingComponents = {}, componentGenerics = {} } = this.program.configs[path] ?? {};
    const defaults = Object.values(componentGenerics).flatMap(
      (generic) => (generic !== true && generic.default) || [],
    );
    return [...Object.values(usingComponents), ...defaults].map((used) => used.slice(1));
  }

  /** Of the built-in behaviours, which are named by a string, only the form field changes anything here. */
  private withBehaviors(definition: Definition) {
    const behaviors = definition.behaviors?.flatMap((behavior) =>
      behavior === 'wx://form-field' ? this.formField : typeof behavior === 'string' ? [] : behavior,
    );
    return { ...definition, behaviors } as types.GeneralComponentDefinition;
  }

  private define(definition: Definition, isPage: boolean) {
    const { space, program, running: path } = this;
    const { styleIsolation, addGlobalClass } = definition.options ?? {};
    const config = {
      styleIsolation,
      addGlobalClass,
      ...program.configs[path],
      component: !program.app.pages.includes(path),
    };
    const isShared = /^(page-)?shared$/.test(config.styleIsolation ?? (config.component ? '' : 'shared'));
    const scope = `unit${this.css.size}`;
    this.templates ??= program.templates();
    const content = this.templates[path];
    if (!content) throw new Error('Page() and Component() belong in the script of a page or a component');
    space.addComponentStaticConfig(path, config);
    space.addCompiledTemplate(path, {
      content,
      groupList: this.templates,
      fallbackListenerOnNativeNode: true,
    });
    space.addStyleSheet(path, undefined, scope);
    const builder = space.component(path);
    const whole = this.withBehaviors(definition);
    if (whole.options) builder.options(whole.options);
    (isPage ? builder.pageDefinition(whole as object) : builder.definition(whole)).register();
    const css = program.styles[path] ?? '';
    this.css.set(path, css.replaceAll(SCOPE_MARK, isShared ? '' : `${scope}--`).replaceAll(HOST_MARK, scope));
  }
}
