const STRING_URL_OR_RPX = /"[^"]*"|'[^']*'|url\([^)]*\)|(?<![\w.#])(\d*\.?\d+)rpx\b/gi;

/** The screen is 750 rpx wide. */
export const convertRpx = (css: string) =>
  css.replace(STRING_URL_OR_RPX, (all, amount?: string) =>
    amount ? `${Number((Number(amount) / 7.5).toFixed(5))}vw` : all,
  );
