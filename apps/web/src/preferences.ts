/** What this browser remembers about how the app should look. */
export type Locale = 'en' | 'zh';
export type Theme = 'system' | 'light' | 'dark';

const LOCALE_KEY = 'gonggong:locale';
const THEME_KEY = 'gonggong:theme';

export const locale: Locale = /^zh/i.test(localStorage.getItem(LOCALE_KEY) ?? navigator.language)
  ? 'zh'
  : 'en';

/** The language is fixed for the life of a page, so a change reloads it. Drafts and the outbox survive. */
export function setLocale(next: Locale) {
  localStorage.setItem(LOCALE_KEY, next);
  if (next !== locale) location.reload();
}

export const getTheme = () => (localStorage.getItem(THEME_KEY) ?? 'system') as Theme;

export function setTheme(theme: Theme) {
  localStorage.setItem(THEME_KEY, theme);
  applyPreferences();
}

export function applyPreferences() {
  document.documentElement.lang = locale === 'zh' ? 'zh-CN' : 'en';
  document.documentElement.dataset.theme = getTheme();
}
