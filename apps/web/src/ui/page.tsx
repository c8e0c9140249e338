import { ChevronLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { iconButtonClass } from './button.tsx';
import { cx } from './classes.ts';
import { common } from './text.ts';

/** The bar at the top of the main pane. On a phone it leads back to the sidebar. */
export function PageHeader({
  title,
  icon,
  back,
  children,
}: {
  title: string;
  icon?: ReactNode;
  back?: string;
  children?: ReactNode;
}) {
  return (
    <header className="flex h-12 shrink-0 items-center gap-2 border-b px-2 md:px-5">
      <Link
        href={back ?? '/'}
        aria-label={common.back}
        className={cx(iconButtonClass(), back ? 'md:-ml-2' : 'md:hidden')}
      >
        <ChevronLeft />
      </Link>
      {icon}
      <h1 className="min-w-12 truncate font-semibold">{title}</h1>
      <div className="ml-auto flex shrink-0 items-center gap-1">{children}</div>
    </header>
  );
}

interface PageProps {
  title: string;
  icon?: ReactNode;
  /** Where the back button leads, if the page belongs to another. */
  back?: string;
  actions?: ReactNode;
  /** A row under the header. */
  tabs?: ReactNode;
  wide?: boolean;
  children: ReactNode;
}

export function Page({ actions, tabs, wide, children, ...header }: PageProps) {
  const width = wide ? 'max-w-5xl' : 'max-w-2xl';
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <PageHeader {...header}>{actions}</PageHeader>
      {tabs && (
        <div className="shrink-0 border-b">
          <div className={cx('mx-auto px-2 py-1.5 md:px-6', width)}>{tabs}</div>
        </div>
      )}
      <div className="relative flex-1 overflow-y-auto">
        <div className={cx('mx-auto flex min-h-full flex-col gap-8 px-4 py-6 md:px-6 md:py-8', width)}>
          {children}
        </div>
      </div>
    </div>
  );
}

export function Section({
  title,
  description,
  actions,
  children,
}: {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <section className="space-y-3">
      {/* On a phone the description runs under the actions, which would squeeze it. */}
      <div className="grid grid-cols-[1fr_auto] items-center">
        <h2 className="wrap-anywhere font-semibold">{title}</h2>
        {actions && (
          <div className={cx('ml-4 flex items-center gap-4', !!description && 'max-sm:mb-1 sm:row-span-2')}>
            {actions}
          </div>
        )}
        {description && (
          <p className="wrap-anywhere col-start-1 text-muted text-sm max-sm:col-end-3">{description}</p>
        )}
      </div>
      {children}
    </section>
  );
}

export const List = ({ children }: { children: ReactNode }) => (
  <ul className="divide-y rounded-lg border empty:hidden">{children}</ul>
);

/** `children` are its controls, at the end of the row. */
export function ListRow({
  icon,
  title,
  detail,
  children,
}: {
  icon?: ReactNode;
  title: ReactNode;
  detail?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <li className="flex min-h-12 items-center gap-3 px-3 py-2">
      {icon}
      <div className="wrap-anywhere min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-x-2 font-medium text-sm">{title}</div>
        {detail && <div className="text-faint text-xs">{detail}</div>}
      </div>
      {children}
    </li>
  );
}
