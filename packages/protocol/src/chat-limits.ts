/** The chat's fixed limits and paces. This file imports nothing, so the web app can use it without the schemas. */

/** Counting stops here, so that its cost does not grow with a group's history. It shows as "99+". */
export const UNREAD_MAX_COUNT = 100;
export const REACTIONS_PER_MESSAGE = 30;
export const NOTICE_MAX_CHARS = 4000;
export const PINS_PER_GROUP = 100;
/** Of a message, in a quote or a notification. */
export const EXCERPT_MAX_CHARS = 240;
/** The inbox shows this many approvals and questions, and as many messages. */
export const INBOX_MAX_ITEMS = 200;
export const AVATAR_MAX_BYTES = 512 * 1024;
/** A browser repeats `typing` at this pace, and shows it for twice as long. */
export const TYPING_REPEAT_MS = 3000;
