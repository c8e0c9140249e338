import { Problem, restClient, USER_HEADER } from '@gonggong/protocol';

/** Who this browser signed in as. A preview can set the app's cookies, but not its storage. */
const USER_KEY = 'gonggong:user';

/** The headers that every request to the API needs. */
export function userHeaders(): Record<string, string> {
  const userId = localStorage.getItem(USER_KEY);
  return userId ? { [USER_HEADER]: userId } : {};
}

/** Call before leaving for a sign-in that comes back by a redirect: the next session is then accepted. */
export const expectAnyUser = () => localStorage.removeItem(USER_KEY);

export async function request(path: string, init: RequestInit & { headers?: Record<string, string> } = {}) {
  const response = await fetch(path, { ...init, headers: { ...init.headers, ...userHeaders() } }).catch(
    () => {
      throw new Problem('unavailable', 'The server cannot be reached');
    },
  );
  const userId = response.headers.get(USER_HEADER);
  if (userId) localStorage.setItem(USER_KEY, userId);
  return response;
}

export const api = restClient(({ path, ...init }) => request(path, init));
