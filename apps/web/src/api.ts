import { Problem, restClient } from '@gonggong/protocol';

export const api = restClient(({ path, ...init }) =>
  fetch(path, init).catch(() => {
    throw new Problem('unavailable', 'The server cannot be reached');
  }),
);
