import * as z from 'zod';

/** Why a live window cannot be shown, or cannot be controlled. `detail` is the machine's own words. */
export const CastFault = z.object({
  code: z.enum(['no_xvnc', 'no_capture', 'no_screen_permission', 'no_input_permission', 'no_window']),
  detail: z.string().max(1000).optional(),
});
export type CastFault = z.infer<typeof CastFault>;

export const WindowState = z.object({
  fault: CastFault.nullable(),
  /** The window is on the owner's own desktop, so control moves their real pointer. */
  onDesktop: z.boolean(),
});
export type WindowState = z.infer<typeof WindowState>;
