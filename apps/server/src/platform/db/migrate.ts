import { Problem } from '@gonggong/protocol';
import { type Database, type Db, type Migration, primary } from './database.ts';

/** The migrations that the database has not had. Data from a newer version is refused. */
export async function pendingMigrations(db: Db, migrations: Migration[]): Promise<Migration[]> {
  const applied = (await db.selectFrom('migrations').select('name').execute()).map(({ name }) => name);
  const unknown = applied.find((name) => !migrations.some((migration) => migration.name === name));
  if (unknown)
    throw new Problem(
      'conflict',
      `This data was written by a newer version (${unknown}); upgrade the server`,
    );
  return migrations.filter(({ name }) => !applied.includes(name));
}

/** Applies the pending migrations in one transaction. If there is data already, `keepCopy` comes first. */
export function migrate(database: Database, migrations: Migration[], keepCopy?: () => void): Promise<void> {
  return database.transact(
    async (db) => {
      await db.schema.createTable('migrations').ifNotExists().addColumn('name', 'text', primary).execute();
      const pending = await pendingMigrations(db, migrations);
      if (pending.length > 0 && pending.length < migrations.length) keepCopy?.();
      for (const migration of pending) {
        await migration.up(db, database.dialect);
        await db.insertInto('migrations').values({ name: migration.name }).execute();
      }
    },
    { alone: true },
  );
}
