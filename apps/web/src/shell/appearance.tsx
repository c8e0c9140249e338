import { getTheme, type Locale, locale, setLocale, setTheme, type Theme } from '../preferences.ts';
import { Field, Select } from '../ui/index.ts';
import { t } from './text.ts';

export default function Appearance() {
  return (
    <div className="max-w-xs space-y-4">
      <Field label={t.language}>
        <Select defaultValue={locale} onChange={({ target }) => setLocale(target.value as Locale)}>
          <option value="en" lang="en">
            English
          </option>
          <option value="zh" lang="zh-CN">
            简体中文
          </option>
        </Select>
      </Field>
      <Field label={t.theme}>
        <Select defaultValue={getTheme()} onChange={({ target }) => setTheme(target.value as Theme)}>
          {Object.entries(t.themes).map(([theme, label]) => (
            <option key={theme} value={theme}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
    </div>
  );
}
