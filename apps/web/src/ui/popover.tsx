import { Check, type LucideIcon } from 'lucide-react';
import {
  type ComponentProps,
  cloneElement,
  type ReactElement,
  type ReactNode,
  useEffect,
  useId,
  useRef,
  useState,
} from 'react';
import { flushSync } from 'react-dom';
import { cx } from './classes.ts';
import { moveFocus } from './keys.ts';
import { Boundary } from './states.tsx';

interface Props {
  /** A `Button`, an `IconButton` or a plain button. */
  trigger: ReactElement<ComponentProps<'button'>>;
  side?: 'top' | 'bottom';
  align?: 'start' | 'end';
  className?: string;
  /** Mounted only while it is open. */
  children: ReactNode | ((close: () => void) => ReactNode);
}

const ITEMS = '[role^=menuitem]:enabled';

/** The browser's own popover: it sits above everything, and closes on Escape or a click elsewhere. */
export function Popover({
  trigger,
  side = 'bottom',
  align = 'start',
  className,
  children,
  menu,
}: Props & { menu?: boolean }) {
  const id = useId();
  const ref = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);
  const close = () => ref.current?.togglePopover(false);
  useEffect(() => {
    const panel = ref.current;
    const onToggle = ({ newState }: ToggleEvent) => {
      // The content must be there before it is first placed.
      if (newState === 'open') flushSync(() => setOpen(true));
    };
    panel?.addEventListener('beforetoggle', onToggle);
    return () => panel?.removeEventListener('beforetoggle', onToggle);
  }, []);
  return (
    <>
      {cloneElement(trigger, {
        popoverTarget: id,
        'aria-haspopup': menu ? 'menu' : undefined,
        'aria-expanded': open,
      })}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the handlers act only when it is a menu */}
      <div
        ref={ref}
        id={id}
        popover="auto"
        role={menu ? 'menu' : undefined}
        style={{ positionArea: `${side} span-${align === 'start' ? 'right' : 'left'}` }}
        className={cx(
          'anchored max-h-[70dvh] max-w-[calc(100vw-16px)] whitespace-normal rounded-lg border bg-raised text-left font-normal text-ink text-sm shadow-pop',
          className ?? (menu ? 'min-w-44 p-1' : 'w-72 p-3'),
        )}
        onToggle={({ target, currentTarget, newState }) => {
          if (target !== currentTarget) return;
          if (newState === 'closed') setOpen(false);
          else
            currentTarget
              .querySelector<HTMLElement>(menu ? ITEMS : '[data-autofocus], input, textarea')
              ?.focus();
        }}
        onKeyDown={(event) => menu && (event.key === 'Tab' ? close() : moveFocus(event, ITEMS))}
        onClick={({ target }) => menu && (target as Element).closest(ITEMS) && close()}
      >
        {open && <Boundary>{typeof children === 'function' ? children(close) : children}</Boundary>}
      </div>
    </>
  );
}

export const Menu = (props: Props) => <Popover menu {...props} />;

interface ItemProps {
  icon?: LucideIcon;
  onSelect(): unknown;
  /** Given, it makes the item one of a set of choices. */
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

/** It is unmounted once chosen, so open a dialog from it with `showDialog`. */
export function MenuItem({ icon: Icon, onSelect, checked, danger, disabled, children }: ItemProps) {
  return (
    <button
      type="button"
      {...(checked === undefined ? { role: 'menuitem' } : { role: 'menuitemradio', 'aria-checked': checked })}
      tabIndex={-1}
      disabled={disabled}
      onClick={() => onSelect()}
      onPointerMove={(event) => event.currentTarget.focus()}
      className={cx(
        'flex min-h-7 w-full items-center gap-2 rounded px-2 text-left outline-none pointer-coarse:min-h-10 focus:bg-active disabled:opacity-50',
        danger && 'text-danger',
      )}
    >
      {Icon && <Icon className={danger ? undefined : 'text-faint'} />}
      <span className="min-w-0 flex-1 truncate">{children}</span>
      {checked && <Check className="text-accent-ink" />}
    </button>
  );
}

export const MenuSeparator = () => <hr className="-mx-1 my-1" />;
export const MenuLabel = ({ children }: { children: ReactNode }) => (
  <div className="px-2 pt-1.5 pb-1 font-medium text-faint text-xs">{children}</div>
);
