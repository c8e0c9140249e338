import * as z from 'zod';

const twins = new WeakMap<z.ZodType, z.ZodType>();

/**
 * The same schema as one generated function, which takes a few milliseconds to make at its first use.
 * For the path of every turn: on cold caches, parsing costs by the functions that it passes through.
 */
export function compiled<T extends z.ZodType>(schema: T): T {
  if (!twins.has(schema)) twins.set(schema, z.compile(schema));
  return twins.get(schema) as T;
}

/** Finds the compiled schema of a message by its `t`, so that only the types in use are compiled. */
export function schemasByType<T extends z.ZodType & { shape: { t: { value: string } } }>(union: {
  options: readonly T[];
}) {
  const byType = new Map<unknown, T>(union.options.map((schema) => [schema.shape.t.value, schema]));
  return (t: unknown) => {
    const schema = byType.get(t);
    return schema && compiled(schema);
  };
}
