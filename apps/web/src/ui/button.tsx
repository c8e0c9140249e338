import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { cx } from './classes.ts';

const VARIANTS = {
  primary: 'bg-accent text-on-accent shadow-card hover:brightness-95',
  secondary: 'border border-line-strong bg-raised text-ink shadow-card hover:bg-sunken',
  ghost: 'text-muted hover:bg-active hover:text-ink aria-expanded:bg-active aria-pressed:bg-active',
  danger: 'border border-danger/30 bg-danger-soft text-danger hover:border-danger/60',
};
const SIZES = {
  xs: 'h-6 gap-1 px-1.5 text-xs',
  sm: 'h-7 gap-1.5 px-2.5 text-sm pointer-coarse:h-9',
  md: 'h-8 gap-1.5 px-3 text-sm pointer-coarse:h-10',
};
const SQUARES = { xs: 'size-6', sm: 'size-7 pointer-coarse:size-9', md: 'size-8 pointer-coarse:size-10' };
const BASE =
  'inline-flex shrink-0 items-center justify-center whitespace-nowrap rounded-md font-medium disabled:opacity-50';

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
}

/** For a link that looks like a button. */
export const buttonClass = ({ variant = 'secondary', size = 'md' }: Look = {}) =>
  cx(BASE, VARIANTS[variant], SIZES[size]);
export const iconButtonClass = ({ variant = 'ghost', size = 'sm' }: Look = {}) =>
  cx(BASE, VARIANTS[variant], SQUARES[size]);

type Props = ComponentProps<'button'> & Look & { icon?: LucideIcon; busy?: boolean };

export function Button({ variant, size, icon: Icon, busy, disabled, className, children, ...props }: Props) {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={cx(buttonClass({ variant, size }), className)}
      {...props}
    >
      {busy ? (
        <LoaderCircle className="animate-spin" />
      ) : (
        Icon && <Icon className={size === 'xs' ? 'size-3.5' : undefined} />
      )}
      {children}
    </button>
  );
}

export function IconButton({
  variant,
  size,
  icon: Icon,
  label,
  className,
  ...props
}: Omit<Props, 'busy'> & { icon: LucideIcon; label: string }) {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={cx(iconButtonClass({ variant, size }), className)}
      {...props}
    >
      <Icon className={size === 'xs' ? 'size-3.5' : undefined} />
    </button>
  );
}
