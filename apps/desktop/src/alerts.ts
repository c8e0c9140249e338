import { type Notification, notificationTag, viewNotification } from '@gonggong/protocol';
import { language, t } from './text.ts';
import type { Native } from './webview.ts';

const AT_ONCE_MAX = 5;

/** Linux shows a notification's body as markup. */
const asText = (text: string) =>
  process.platform === 'linux'
    ? text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
    : text;

/** The system's notifications. */
export class Alerts {
  private readonly byTag = new Map<string, { close(): void }>();
  private seen?: Set<string>;

  constructor(
    private readonly native: Pick<Native, 'Notification'>,
    private readonly icon: string,
    private readonly chat: { isInUse: boolean; show(path: string): void },
  ) {}

  /** One with the same tag is replaced. */
  show(tag: string, title: string, body: string, onClick?: () => void, stays = false) {
    this.byTag.get(tag)?.close();
    const shown = new this.native.Notification(title, {
      body: asText(body),
      icon: this.icon,
      requireInteraction: stays,
      persistent: true,
      actions: onClick ? [{ action: 'default', title: t.show }] : [],
    });
    shown.on('click', () => onClick?.());
    shown.on('error', (event) => console.error(`Cannot show a notification: ${event?.error?.message}`));
    this.byTag.set(tag, shown);
  }

  /**
   * Shows what is new in the inbox, and withdraws what has left it. Messages that came before the app
   * started, or while it is in use, stay quiet; what holds up a Bot never does.
   */
  follow(inbox: Notification[] | undefined) {
    const views = (inbox ?? []).map((item) => ({
      ...viewNotification(item, language),
      id: item.id,
      tag: `inbox:${notificationTag(item)}`,
    }));
    for (const [tag, shown] of this.byTag) {
      if (!tag.startsWith('inbox:') || views.some((view) => view.tag === tag)) continue;
      this.byTag.delete(tag);
      shown.close();
    }
    const { seen, chat } = this;
    const news = views.filter(({ id, urgent }) => !seen?.has(id) && (urgent || (seen && !chat.isInUse)));
    for (const { tag, title, place, body, url, urgent } of news.slice(0, AT_ONCE_MAX).reverse())
      this.show(tag, place ? `${title} · ${place}` : title, body, () => chat.show(url), urgent);
    this.seen = inbox && new Set(views.map(({ id }) => id));
  }
}
