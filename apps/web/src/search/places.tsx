import { foldName } from '@gonggong/protocol';
import { Hash, Laptop, Settings } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api.ts';
import { groupName, peerOf, useDirectory, useGroups, useMachines, useMyBots } from '../directory.ts';
import { refetch } from '../queries.ts';
import { groupHref, navigate, settingsHref, tabHref } from '../routes.ts';
import { AuthorAvatar } from '../shell/author-avatar.tsx';
import { groupIdInUrl } from '../shell/first-screen.ts';
import { plugged } from '../slots.tsx';
import { toastError } from '../ui/index.ts';
import { t } from './text.ts';

export interface Place {
  label: string;
  detail?: string;
  icon: ReactNode;
  go(): unknown;
}

const SHOWN = { browsing: 9, searching: 5 };

const fold = (text: string) =>
  foldName(text)
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '');
const at = (href: string, label: string, icon: ReactNode, detail?: string): Place => ({
  label,
  detail,
  icon,
  go: () => navigate(href),
});

async function openDirectChat(userId: string) {
  const { id } = await api('POST /api/direct-chats', { userId });
  await refetch('/api/groups');
  navigate(groupHref(id));
}

/** The chats, tabs and pages whose names hold every word of the query. Names that start with it come first. */
export function usePlaces(query: string): Place[] {
  const directory = useDirectory();
  const { me, users } = directory;
  const groups = useGroups();
  const bots = useMyBots();
  const machines = useMachines();
  const here = groups.find(({ id }) => id === groupIdInUrl());
  const hereName = here && groupName(directory, here);
  const peers = groups.map((group) => peerOf(directory, group));

  const places = [
    ...groups.map((group, n) => {
      const peer = peers[n];
      const icon = peer ? <AuthorAvatar {...peer} size="xs" /> : <Hash />;
      return at(groupHref(group.id), groupName(directory, group), icon, peer && t.places.person);
    }),
    ...[...users.values()]
      .filter(({ id, active }) => active && id !== me.id && !peers.some((peer) => peer?.id === id))
      .map(({ id, displayName }) => ({
        label: displayName,
        detail: t.places.person,
        icon: <AuthorAvatar kind="user" id={id} size="xs" />,
        go: () => openDirectChat(id).catch(toastError),
      })),
    ...plugged('tabs').flatMap(({ id, label, icon: Icon, offered }) =>
      here && offered?.(here) ? at(tabHref(here.id, id), label, <Icon />, hereName) : [],
    ),
    ...plugged('groupSettings').flatMap(({ id, label }) =>
      here ? at(settingsHref.group(here.id, id), label, <Settings />, hereName) : [],
    ),
    ...bots.map(({ id, name }) =>
      at(settingsHref.bot(id), name, <AuthorAvatar kind="bot" id={id} size="xs" />, t.places.bot),
    ),
    ...machines.map(({ id, name }) => at(settingsHref.machine(id), name, <Laptop />, t.places.machine)),
    ...plugged('meSettings').map(({ id, label }) =>
      at(settingsHref.me(id), label, <Settings />, t.places.settings),
    ),
    ...plugged('adminSettings').flatMap(({ id, label }) =>
      me.role === 'admin' ? at(settingsHref.admin(id), label, <Settings />, t.places.admin) : [],
    ),
  ];
  const typed = fold(query).replace(/^[#@]/, '');
  const ranked = places
    .map((place) => ({ place, name: fold(`${place.label} ${place.detail ?? ''}`) }))
    .filter(({ name }) => typed.split(' ').every((word) => name.includes(word)))
    .sort((a, b) => Number(b.name.startsWith(typed)) - Number(a.name.startsWith(typed)));
  return ranked.slice(0, typed ? SHOWN.searching : SHOWN.browsing).map(({ place }) => place);
}
