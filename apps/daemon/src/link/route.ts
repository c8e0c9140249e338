import { Problem, type ServerToDaemon, toProblem } from '@gonggong/protocol';
import type { Feature, Platform } from '../feature.ts';

/** Gives a command to every feature that takes it, and a request to the one that answers it. */
export function route(
  message: ServerToDaemon,
  features: Feature[],
  { link, log }: Pick<Platform, 'link' | 'log'>,
) {
  const call = async (handle: (message: never) => unknown) => handle(message as never);
  if (!('requestId' in message)) {
    for (const handle of features.flatMap((feature) => feature.commands?.[message.t] ?? [])) {
      call(handle).catch((err) => log.error({ err, t: message.t }, 'A command failed'));
    }
    return;
  }
  const [handle] = features.flatMap((feature) => feature.requests?.[message.t] ?? []);
  const answer = handle
    ? call(handle)
    : Promise.reject(new Problem('not_found', `This daemon cannot do ${message.t}`));
  const reply = (outcome: object) =>
    link.send({ t: `${message.t}.result`, requestId: message.requestId, ...outcome });
  answer.then(
    (result) => reply({ result }),
    (error) => reply({ error: toProblem(error).toJSON() }),
  );
}
