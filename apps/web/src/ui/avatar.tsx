import { Bot } from 'lucide-react';
import type { ReactNode } from 'react';
import { cx } from './classes.ts';

const SIZES = {
  xs: 'size-4.5 text-[10px]',
  sm: 'size-6 text-xs',
  md: 'size-8 text-sm',
  lg: 'size-14 text-xl',
};
export type AvatarSize = keyof typeof SIZES;

interface Props {
  name: string;
  /** Picks the colour. */
  seed?: string;
  bot?: boolean;
  size?: AvatarSize;
  /** Laid over it: a picture, a presence dot. */
  children?: ReactNode;
}

/** People are round and Bots are square. It is decoration: the name belongs beside it. */
export function Avatar({ name, seed = name, bot, size = 'md', children }: Props) {
  const hue = [...seed].reduce((hash, char) => (hash * 31 + char.charCodeAt(0)) % 360, 0);
  const [initial = ''] = name.trim();
  return (
    <span
      aria-hidden
      data-initial={bot ? undefined : initial.toUpperCase()}
      className={cx(
        'relative inline-flex shrink-0 select-none items-center justify-center font-semibold before:content-[attr(data-initial)]',
        bot ? 'rounded-[28%]' : 'rounded-full',
        SIZES[size],
      )}
      style={{
        background: `light-dark(oklch(0.92 0.05 ${hue}), oklch(0.36 0.06 ${hue}))`,
        color: `light-dark(oklch(0.4 0.1 ${hue}), oklch(0.9 0.06 ${hue}))`,
      }}
    >
      {bot && <Bot className={size === 'xs' ? 'size-3.5' : 'size-[60%]'} />}
      {children}
    </span>
  );
}
