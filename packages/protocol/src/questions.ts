import { z } from 'zod';
import { OPTIONS_PER_QUESTION } from './limits.ts';

const Option = z.string().trim().min(1).max(500);
const Recommendation = z.union([z.string().trim().max(2000), z.number().int().nonnegative()]);

export const Question = z
  .object({
    type: z.enum(['single', 'multi', 'yesno', 'text']),
    title: z.string().trim().min(1).max(2000).describe('The question'),
    options: z.array(Option).max(OPTIONS_PER_QUESTION).optional().describe('For single and multi'),
    recommended: z
      .union([Recommendation, z.array(Recommendation).max(OPTIONS_PER_QUESTION), z.boolean()])
      .optional()
      .describe("What you would choose: an option's text (a list for multi), yes or no, or a text"),
  })
  .refine(({ type, options }) => type === 'yesno' || type === 'text' || !!options?.length, {
    path: ['options'],
    error: 'A single or multi question needs options',
  });
export type Question = z.infer<typeof Question>;
