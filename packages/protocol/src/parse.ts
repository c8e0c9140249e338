import type * as z from 'zod';
import { Problem } from './errors.ts';

/** Parses what a caller sent, or fails with `invalid_input` and the first few causes. */
export function parseInput<T extends z.ZodType>(schema: T, value: unknown): z.output<T> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const causes = error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.join('.') || 'input'}: ${message}`);
  throw new Problem('invalid_input', causes.join('; '));
}
