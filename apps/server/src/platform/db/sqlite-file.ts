import { createRequire } from 'node:module';

type Value = string | number | bigint | null | Uint8Array;

export interface SqliteStatement {
  all(values: readonly Value[]): unknown[];
  run(values: readonly Value[]): { changes: number | bigint };
}

export interface SqliteFile {
  prepare(sql: string): SqliteStatement;
  exec(sql: string): void;
  close(): void;
}

/** Opens a file with `node:sqlite`, or with libsql where Node lacks it. */
export function openSqliteFile(path: string): SqliteFile {
  const builtIn = process.getBuiltinModule('node:sqlite');
  if (!builtIn) {
    const Libsql: new (path: string) => SqliteFile = createRequire(import.meta.url)('libsql');
    return new Libsql(path);
  }
  const file = new builtIn.DatabaseSync(path);
  return {
    prepare(sql) {
      const statement = file.prepare(sql);
      return { all: (values) => statement.all(...values), run: (values) => statement.run(...values) };
    },
    exec: (sql) => file.exec(sql),
    close: () => file.close(),
  };
}

/** libsql aborts the whole process on a value of any other type. */
export function checkValues(values: readonly unknown[]): readonly Value[] {
  for (const value of values) {
    const plain = typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint';
    if (!plain && value !== null && !(value instanceof Uint8Array)) {
      throw new TypeError(`SQLite cannot store a value of type ${typeof value}`);
    }
  }
  return values as readonly Value[];
}
