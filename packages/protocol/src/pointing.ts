import * as z from 'zod';
import { clip } from './text.ts';

/** A page chooses these texts, so a long one is cut and not refused. */
const reported = (max: number) => z.string().overwrite((text) => clip(text, max));
const latest = z.array(reported(500)).overwrite((lines) => lines.slice(-10));
const Fraction = z.number().min(0).max(1);
const Pixels = z.number().int().min(0).max(100_000);

/** What a preview's page says about an element that someone clicked. None of it can be trusted. */
export const Pointed = z.object({
  route: reported(2000),
  selector: reported(1000),
  text: reported(300),
  /** Where in the element's box. */
  x: Fraction,
  y: Fraction,
  viewport: z.object({ width: Pixels, height: Pixels }),
  errors: latest,
  failedRequests: latest,
});
export type Pointed = z.infer<typeof Pointed>;
