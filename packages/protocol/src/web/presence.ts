import * as z from 'zod';
import { Id } from '../common.ts';

const Typing = z.object({ t: z.literal('typing'), groupId: Id, threadId: Id.optional() });

export const presenceEvents = [
  Typing.extend({ userId: Id }),
  /** Who came and who went. The first one on a socket is `complete`: it names everyone who is here. */
  z.object({ t: z.literal('presence'), complete: z.boolean(), online: z.array(Id), offline: z.array(Id) }),
] as const;

export const presenceSignals = [Typing] as const;
