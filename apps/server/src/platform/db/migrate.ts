import { Problem } from '@gonggong/protocol';
import { type Database, type Migration, primary } from './database.ts';

/** Applies, in one transaction, the migrations that the database has not had. */
export function migrate(database: Database, migrations: Migration[]): Promise<void> {
  return database.transact(
    async (db) => {
      await db.schema.createTable('migrations').ifNotExists().addColumn('name', 'text', primary).execute();
      const applied = (await db.selectFrom('migrations').select('name').execute()).map(({ name }) => name);
      const unknown = applied.find((name) => !migrations.some((migration) => migration.name === name));
      if (unknown) {
        throw new Problem(
          'conflict',
          `This data was written by a newer version (${unknown}); upgrade the server`,
        );
      }
      for (const migration of migrations.filter(({ name }) => !applied.includes(name))) {
        await migration.up(db, database.dialect);
        await db.insertInto('migrations').values({ name: migration.name }).execute();
      }
    },
    { alone: true },
  );
}
