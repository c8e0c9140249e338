import type { Step, TextStep } from './steps.ts';

export const isTextStep = (step: Step): step is TextStep => step.kind === 'text' || step.kind === 'thought';

/** One step with the effect of `earlier` and then `later`, if there is one. */
export function mergeSteps(earlier: Step, later: Step): Step | undefined {
  if (earlier.step !== later.step) return undefined;
  if (!isTextStep(earlier) || !isTextStep(later)) return later;
  const known = earlier.offset + earlier.text.length - later.offset;
  if (known < 0 || later.offset < earlier.offset) return undefined;
  return { ...earlier, text: earlier.text + later.text.slice(known) };
}

/** Adds a step to a list, merged into the last one where it continues it. */
export function pushStep(steps: Step[], step: Step): void {
  const last = steps.at(-1);
  const merged = last && mergeSteps(last, step);
  if (merged) steps[steps.length - 1] = merged;
  else steps.push(step);
}

/** The reply is the text after the last tool call. */
export function replyOf(steps: readonly Step[]): string {
  return steps
    .slice(steps.findLastIndex((step) => step.kind === 'tool') + 1)
    .flatMap((step) => (step.kind === 'text' ? step.text : []))
    .join('\n\n');
}
