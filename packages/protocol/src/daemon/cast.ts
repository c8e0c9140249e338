import * as z from 'zod';
import { WindowState } from '../cast.ts';
import { Id } from '../common.ts';
import { message, request } from './message.ts';

/** Looks again for what was missing. With `prompt`, the system may ask the owner for a permission. */
const check = request('cast.check', { previewId: Id, prompt: z.boolean() }, WindowState);

export const toServer = [
  /** After each change and each `welcome`. */
  message('cast.state', { previewId: Id, ...WindowState.shape }),
  check.result,
] as const;

export const toDaemon = [
  /** The only people whose input may reach a window. */
  message('cast.sync', { controls: z.array(z.object({ previewId: Id, userId: Id })) }),
  check.ask,
] as const;
