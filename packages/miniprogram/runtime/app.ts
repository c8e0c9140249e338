import { safeCallback } from 'glass-easel';

/** Calls a method of the program's own, if it has one. What it throws is reported and stops nothing. */
export function callHook(owner: object | undefined, name: string, ...args: unknown[]) {
  const hook: unknown = owner && Reflect.get(owner, name);
  if (typeof hook === 'function') safeCallback(name, () => hook.apply(owner, args), undefined, []);
}

export interface LaunchOptions {
  path: string;
  query: Record<string, string>;
  scene: number;
  referrerInfo: object;
}

/** What the program passes to `App()`. */
export class App {
  instance?: object;
  private onDefined?: () => void;

  /** `onLaunch` and `onShow` run inside `App()`, before the rest of app.js. */
  readonly define = (definition: object) => {
    this.instance = definition;
    this.onDefined?.();
  };

  launchWith(options: LaunchOptions) {
    this.onDefined = () => {
      this.call('onLaunch', options);
      this.call('onShow', options);
    };
  }

  call(name: string, ...args: unknown[]) {
    callHook(this.instance, name, ...args);
  }
}
