import { USER_HEADER } from '@gonggong/protocol';

/** Who this browser signed in as. A preview can set the app's cookies, but not its storage. */
const USER_KEY = 'gonggong:user';

let pageUserId: string | undefined;

/** From now on this page speaks as that person only, whoever signs in from another tab. */
export function bindPageTo(userId: string) {
  pageUserId = userId;
}

/** The headers that every request to the API needs. */
export function userHeaders(): Record<string, string> {
  const userId = pageUserId ?? localStorage.getItem(USER_KEY);
  return userId ? { [USER_HEADER]: userId } : {};
}

export function noteUserIn(response: Response) {
  const userId = response.headers.get(USER_HEADER);
  if (userId) localStorage.setItem(USER_KEY, userId);
}

/** Call before leaving for a sign-in that comes back by a redirect: the next session is then accepted. */
export const expectAnyUser = () => localStorage.removeItem(USER_KEY);

/** The storage key for something of this page's person. Nobody else's page reads it, and signing out erases it. */
export const personalKey = (name: string) => `gonggong:of:${pageUserId}:${name}`;

export function erasePersonal() {
  for (const storage of [localStorage, sessionStorage])
    for (const key of Object.keys(storage)) if (key.startsWith(personalKey(''))) storage.removeItem(key);
}
