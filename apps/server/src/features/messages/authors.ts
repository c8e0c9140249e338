import type { Message, PromptMessage } from '@gonggong/protocol';
import type { Db } from '../../platform/db/database.ts';

/** Messages as an agent reads them: with their authors' names. */
export async function withAuthorNames(db: Db, messages: Message[]): Promise<PromptMessage[]> {
  if (messages.length === 0) return [];
  const ids = [...new Set(messages.map(({ author }) => author.id))];
  const authors = await db
    .selectFrom('users')
    .select(['id', 'displayName as name'])
    .where('id', 'in', ids)
    .unionAll(db.selectFrom('bots').select(['id', 'name']).where('id', 'in', ids))
    .execute();
  const names = new Map(authors.map(({ id, name }) => [id, name]));
  return messages.map(({ id, author, text, createdAt }) => ({
    id,
    author: names.get(author.id) ?? '',
    text,
    at: createdAt,
  }));
}
