import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { cx } from './classes.ts';
import { common } from './text.ts';

const TONES = {
  neutral: 'bg-active text-muted',
  accent: 'bg-accent-soft text-accent-ink',
  ok: 'bg-ok-soft text-ok',
  warn: 'bg-warn-soft text-warn',
  danger: 'bg-danger-soft text-danger',
};
export type Tone = keyof typeof TONES;

export function Badge({ tone = 'neutral', className, ...props }: ComponentProps<'span'> & { tone?: Tone }) {
  return (
    <span
      className={cx(
        'inline-flex h-4.5 shrink-0 items-center gap-1 whitespace-nowrap rounded px-1.5 font-medium text-xs',
        TONES[tone],
        className,
      )}
      {...props}
    />
  );
}

export function Presence({ online, className }: { online: boolean; className?: string }) {
  return (
    <span
      role="img"
      aria-label={online ? common.online : common.offline}
      className={cx(
        'inline-block size-2 shrink-0 rounded-full',
        online ? 'bg-ok' : 'border-[1.5px] border-faint',
        className,
      )}
    />
  );
}

export const Kbd = ({ children }: { children: ReactNode }) => (
  <kbd className="rounded border border-line-strong px-1 font-sans text-faint text-xs">{children}</kbd>
);

const ICONS = { neutral: Info, accent: Info, ok: CircleCheck, warn: TriangleAlert, danger: CircleAlert };

export function Callout({
  tone = 'neutral',
  className,
  children,
  ...props
}: ComponentProps<'div'> & { tone?: Tone }) {
  const Icon = ICONS[tone];
  return (
    <div className={cx('flex gap-2 rounded-lg px-3 py-2 text-sm', TONES[tone], className)} {...props}>
      <Icon className="mt-0.5" />
      <div className="wrap-anywhere min-w-0 flex-1 text-ink">{children}</div>
    </div>
  );
}
