import { callHook } from '../app.ts';

export interface Callbacks {
  success?: unknown;
  fail?: unknown;
  complete?: unknown;
}

/** Tells the callbacks how the work went, in WeChat's form. Without any, the promise does. */
export function settle(name: string, options: Callbacks, work: () => unknown) {
  const outcome = (async () => work())().then(
    (result) => ({ errMsg: `${name}:ok`, ...(typeof result === 'object' ? result : {}) }),
    (error) => Promise.reject({ errMsg: `${name}:fail ${error instanceof Error ? error.message : error}` }),
  );
  if (!options.success && !options.fail && !options.complete) return outcome;
  const finish = (hook: string) => (result: object) => {
    callHook(options, hook, result);
    callHook(options, 'complete', result);
  };
  outcome.then(finish('success'), finish('fail'));
}
