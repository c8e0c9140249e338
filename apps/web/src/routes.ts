import { useMemo } from 'react';
import { useSearch } from 'wouter';
import { navigate } from 'wouter/use-browser-location';

export { Link } from 'wouter';
export { navigate };

export type Params = Record<string, string | undefined>;

function query(params: Params) {
  const given = Object.entries(params).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

export const groupHref = (groupId: string) => `/g/${groupId}`;

/** A tab of the workbench, beside the group's chat. The parameter `m` is taken: it names a message. */
export const tabHref = (groupId: string, tab: string, params: Params = {}) =>
  `/g/${groupId}/${tab}${query(params)}`;

export const openTab = (groupId: string, tab: string, params?: Params) =>
  navigate(tabHref(groupId, tab, params));

/** A message in a thread is shown by the `thread` tab, which gets the thread's first message as `id`. */
export const messageHref = (message: { groupId: string; id: string; threadId?: string | null }) =>
  message.threadId
    ? tabHref(message.groupId, 'thread', { id: message.threadId, m: message.id })
    : groupHref(message.groupId) + query({ m: message.id });

export const settingsHref = {
  me: (page = '') => `/settings/${page}`,
  admin: (page = '') => `/admin/${page}`,
  bot: (botId: string, page = '') => `/bots/${botId}/${page}`,
  machine: (machineId: string, page = '') => `/machines/${machineId}/${page}`,
  group: (groupId: string, page = '') => `/groups/${groupId}/${page}`,
};

export function useParamsOfUrl(): Params {
  const search = useSearch();
  // `useSearch` decodes the string once, which would turn a value's %26 into a separator.
  return useMemo(() => Object.fromEntries(new URLSearchParams(location.search)), [search]);
}
