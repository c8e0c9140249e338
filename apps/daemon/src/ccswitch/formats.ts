/// <reference path="./sql-js.d.ts" />
import { parse as parseToml, stringify as toToml } from 'smol-toml';
import { parseLenientJson } from '../home/json.ts';
import { type Entry, record, text } from './entry.ts';

/** Reads a copy in memory, so CC Switch's file is neither locked nor changed. Old files lack some columns. */
export async function fromDatabase(content: Uint8Array): Promise<Entry[]> {
  const { default: load } = await import('sql.js/dist/sql-wasm-inline.js');
  const { Database } = await load();
  const db = new Database(content);
  try {
    const rows: Record<string, unknown>[] = [];
    for (const statement = db.prepare('SELECT * FROM providers'); statement.step(); )
      rows.push(statement.getAsObject());
    const place = (row: (typeof rows)[number]) => Number(row.sort_index ?? 999_999);
    return rows
      .toSorted((a, b) => place(a) - place(b) || Number(a.created_at ?? 0) - Number(b.created_at ?? 0))
      .map((row) => ({
        id: text(row.id),
        app: text(row.app_type),
        name: text(row.name),
        settings: row.settings_config,
        meta: row.meta,
        current: Boolean(row.is_current),
      }));
  } finally {
    db.close();
  }
}

/** Version 2 has a section for each app. Version 1 is one such section, for Claude Code. */
export function fromJson(json: string): Entry[] {
  const file = record(parseLenientJson(json));
  const sections = Object.entries(file.providers ? { claude: file } : file).filter(
    ([, section]) => record(section).providers,
  );
  if (sections.length === 0) throw new Error('it has no "providers", as the config.json of CC Switch does');
  return sections.flatMap(([app, section]) =>
    Object.entries(record(record(section).providers)).map(([key, value]) => {
      const provider = record(value);
      const id = text(provider.id) || key;
      const current = [id, key].includes(text(record(section).current));
      return {
        id,
        app: app.toLowerCase(),
        name: text(provider.name),
        settings: provider.settingsConfig,
        meta: provider.meta,
        current,
      };
    }),
  );
}

const given = (fields: Record<string, string | undefined>) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value));

/** A link's own parameters win over the `config` that it carries. */
function fromLink(link: string): Entry {
  const query = new URLSearchParams(link.slice(link.indexOf('?') + 1).replaceAll('&amp;', '&'));
  const get = (name: string) => query.get(name)?.trim() ?? '';
  // An unescaped `+` reads as a space, which neither a key nor base64 can hold.
  const word = (name: string) => get(name).replaceAll(' ', '+');
  const app = get('resource') === 'provider' ? get('app').toLowerCase() : get('resource');
  const carried = Buffer.from(word('config'), 'base64').toString();
  const isToml = get('configFormat').toLowerCase() === 'toml';
  const config = isToml ? { config: carried } : record(carried && parseLenientJson(carried));
  const [url, key, model] = [get('endpoint').split(',')[0], word('apiKey'), get('model')];
  const entry = { id: `link:${get('name') || url}`, app, name: get('name'), current: false };
  if (app !== 'codex') {
    const env = given({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: key,
      ANTHROPIC_MODEL: model,
      ANTHROPIC_DEFAULT_SONNET_MODEL: get('sonnetModel'),
    });
    return { ...entry, settings: { env: { ...record(config.env), ...env } } };
  }
  const toml = {
    ...parseToml(text(config.config)),
    ...given({ model }),
    ...(url && { base_url: url, model_providers: {} }),
  };
  return { ...entry, settings: { auth: key ? { OPENAI_API_KEY: key } : config.auth, config: toToml(toml) } };
}

export const linksIn = (pasted: string) => pasted.match(/ccswitch:\/\/[^\s"<>]+/gi) ?? [];
export const fromLinks = (pasted: string) => linksIn(pasted).map(fromLink);
