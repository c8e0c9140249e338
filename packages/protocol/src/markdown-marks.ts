/** Fences, headings, code and bold text. In code, and where it has no partner, a sign is no mark. */
const MARKED =
  /^(?:```(?:[\w+#-]+$)?|#{1,6} )|`([^`\n]+)`|(?<![\w*])\*\*(?![\s*])([^*\n]+)(?<!\s)\*\*(?!\w)/gm;

/** For a short excerpt that is shown as plain text. With a `filler` for each sign, offsets stay as they are. */
export const withoutMarks = (excerpt: string, filler = ''): string =>
  excerpt.replace(MARKED, (marked, code?: string, bold?: string) => {
    const inner = code ?? bold;
    if (!inner) return filler.repeat(marked.length);
    const mark = filler.repeat((marked.length - inner.length) / 2);
    return mark + (code ?? withoutMarks(inner, filler)) + mark;
  });
