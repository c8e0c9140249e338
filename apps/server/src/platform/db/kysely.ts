import { CamelCasePlugin, type DatabaseConnection, type Dialect, DummyDriver, Kysely } from 'kysely';
import type { Db } from './database.ts';

/** A query builder over one way to execute. Transactions are the `Database`'s own business. */
export function kyselyOver(
  dialect: Omit<Dialect, 'createDriver'>,
  executeQuery: DatabaseConnection['executeQuery'],
): Db {
  const connection: DatabaseConnection = {
    executeQuery,
    streamQuery() {
      throw new Error('Read large results in pages');
    },
  };
  const driver = Object.assign(new DummyDriver(), {
    acquireConnection: async () => connection,
    beginTransaction: () => Promise.reject(new Error('Transactions go through Database.transact')),
  });
  return new Kysely({
    dialect: { ...dialect, createDriver: () => driver },
    plugins: [new CamelCasePlugin()],
  });
}
