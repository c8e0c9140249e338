/** What the daemon, the compiler and the browser runtime agree on. */

/** No file of a project is served under a name with a leading dot, so these cannot clash with one. */
export const URLS = {
  runtime: '/.preview/runtime.js',
  program: '/.preview/program.js',
  version: '/.preview/version',
  report: '/.preview/report',
  code: '/.preview/code',
};

/** Stands before each class name in compiled WXSS. Only a component's script says whether it is isolated. */
export const SCOPE_MARK = '__scope__';
export const HOST_MARK = '__host__';

export interface Sources {
  /** The real path of the project's folder. */
  root: string;
  /** All that may be read there besides npm packages, with forward slashes. */
  files: string[];
}

export interface Job {
  toolchain: string;
  sources: Sources;
  runtimeScript: string;
}

export interface Diagnostic {
  level: 'error' | 'warning' | 'unsupported';
  /** From the project's folder. */
  file: string;
  line?: number;
  message: string;
}

export const describeDiagnostic = ({ level, file, line, message }: Diagnostic) =>
  `${file}${line ? `:${line}` : ''}: ${level}: ${message}`;

export interface Compiled {
  /** A script that hands a `Program` to the runtime, or shows the errors. */
  program: string;
  diagnostics: Diagnostic[];
  pages: string[];
  /** The folder of app.json, from the project's. */
  appFolder: string;
}

export interface Build extends Compiled {
  runtime: string;
}

export interface WindowConfig {
  navigationBarTitleText?: string;
  navigationBarBackgroundColor?: string;
  navigationBarTextStyle?: string;
  navigationStyle?: string;
  onReachBottomDistance?: number;
  enablePullDownRefresh?: boolean;
}

export interface Tab {
  pagePath: string;
  text?: string;
  iconPath?: string;
  selectedIconPath?: string;
}

export interface TabBarConfig {
  list: Tab[];
  custom?: boolean;
  color?: string;
  selectedColor?: string;
  backgroundColor?: string;
}

export const CUSTOM_TAB_BAR = 'custom-tab-bar/index';

export interface AppConfig {
  pages: string[];
  entryPagePath?: string;
  window?: WindowConfig;
  tabBar?: TabBarConfig;
}

export interface UnitConfig extends WindowConfig {
  component?: boolean;
  /** Once compiled, each is the path of a unit with a leading slash. */
  usingComponents?: Record<string, string>;
  componentGenerics?: Record<string, true | { default?: string }>;
}

/** A unit is a page or a custom component: up to four files that share a path. */
export interface Program<Template = unknown> {
  app: AppConfig;
  /** These three are by unit. `styles` and `scripts` also have `app`. */
  configs: Record<string, UnitConfig>;
  styles: Record<string, string>;
  scripts: Record<string, () => void>;
  templates(): Record<string, Template>;
}
