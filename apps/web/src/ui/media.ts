/** Tailwind's `md`: below it, one pane shows at a time. */
export const isPhone = () => matchMedia('(width < 48rem)').matches;
export const isTouch = () => matchMedia('(pointer: coarse)').matches;
