import { badgeCount } from '@gonggong/protocol';
import { useEffect } from 'react';
import { useAnythingUnread } from '../unread/reading.ts';
import { useInbox } from './inbox.ts';

const PREFIX = /^\u200B(\(\d+\)|•) /;

/** The tab says how many things wait for me, or with a dot that something is unread; so does the app's icon. */
export function TabBadge() {
  const count = badgeCount(useInbox());
  const unread = useAnythingUnread();
  useEffect(() => {
    // The zero-width space tells our prefix from a group whose name begins like one.
    const prefix = count > 0 ? `\u200B(${count}) ` : unread ? '\u200B• ' : '';
    function apply() {
      const title = prefix + document.title.replace(PREFIX, '');
      if (document.title !== title) document.title = title;
    }
    apply();
    // Each screen sets its own title, and knows nothing of the badge.
    const observer = new MutationObserver(apply);
    observer.observe(document.head, { subtree: true, childList: true, characterData: true });
    const icon = document.querySelector('link[rel=icon]');
    icon?.setAttribute('href', count > 0 ? '/icon-badge.svg' : '/icon.svg');
    navigator.setAppBadge?.(count).catch(() => {});
    return () => observer.disconnect();
  }, [count, unread]);
  return null;
}
