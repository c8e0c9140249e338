import * as z from 'zod';
import { Count, Id } from '../common.ts';

/** Who may call. `member` and `groupAdmin` are checked against the input's `groupId`. */
export type Access = 'public' | 'user' | 'member' | 'groupAdmin' | 'admin' | 'machine';

export interface Endpoint {
  summary: string;
  access: Access;
  /** Path parameters, together with the query (GET, DELETE, uploads) or the JSON body. */
  input: z.ZodType;
  /** The JSON answer, or `Bytes`. */
  output: z.ZodType;
  /** The body is a stream of `application/octet-stream`, which the handler reads itself. */
  upload?: true;
}

export type Endpoints = Record<`${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`, Endpoint>;

export const Nothing = z.object({});
/** The output of an endpoint whose handler writes the response itself. */
export const Bytes = z.unknown();
export const InGroup = z.object({ groupId: Id });
/** A message that was posted, and the runs that it started. */
export const Posted = z.object({ id: Id, runIds: z.array(Id) });
export const list = <T extends z.ZodType>(item: T) => z.object({ items: z.array(item) });
export const QueryCount = z.coerce.number<number>().int().nonnegative();

/** An event that carries the new state of one thing in a group, at the group's revision `rev`. */
export const groupEvent = <T extends string, S extends z.ZodRawShape>(t: T, shape: S) =>
  z.object({ t: z.literal(t), groupId: Id, rev: Count, ...shape });
