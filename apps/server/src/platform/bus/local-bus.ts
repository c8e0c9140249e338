import { EventEmitter } from 'node:events';
import { Problem, toProblem } from '@gonggong/protocol';
import type { Bus } from './bus.ts';

/** The bus of a single node. */
export function createLocalBus(): Bus {
  const events = new EventEmitter().setMaxListeners(0);
  const listen: Bus['subscribe'] = (topic, listener) => {
    events.on(topic, listener);
    return () => void events.off(topic, listener);
  };
  return {
    publish: (topic, message) => void events.emit(topic, message),
    subscribe: listen,
    respond: (topic, responder) => listen<never>(String(topic), responder),
    request: (topic, message, timeoutMs) =>
      new Promise((resolve, reject) => {
        const responder = events.listeners(topic).at(-1);
        if (!responder) throw new Problem('unavailable', `Nothing answers on ${topic}`);
        const timer = setTimeout(
          () => reject(new Problem('timeout', `No answer in ${timeoutMs} ms`)),
          timeoutMs,
        );
        Promise.resolve(Reflect.apply(responder, undefined, [message]))
          .then(resolve, (error) => reject(toProblem(error)))
          .finally(() => clearTimeout(timer));
      }),
    settled: async () => {},
    onGap: () => () => {},
    close: async () => void events.removeAllListeners(),
  };
}
