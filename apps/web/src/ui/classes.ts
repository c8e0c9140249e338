export const cx = (...classes: unknown[]) =>
  classes.filter((name) => name && typeof name === 'string').join(' ');
