import { CircleAlert, CircleCheck } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { create } from 'zustand';
import { describeError } from './text.ts';

interface Toast {
  text: string;
  failed: boolean;
}

const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

function show(next: Toast, ms: number) {
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter(({ text }) => text !== next.text).slice(-2), next],
  }));
  setTimeout(
    () => useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((each) => each !== next) })),
    ms,
  );
}

export const toast = (text: string) => show({ text, failed: false }, 3000);
export const toastError = (error: unknown) => show({ text: describeError(error), failed: true }, 7000);

export function Toasts() {
  const { toasts } = useToasts();
  const layer = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Showing it anew lifts it over any dialog that has opened since.
    layer.current?.togglePopover(false);
    layer.current?.togglePopover(toasts.length > 0);
  }, [toasts]);
  return (
    <div
      ref={layer}
      popover="manual"
      className="pointer-events-none inset-x-0 top-4 mx-auto space-y-2 overflow-visible bg-transparent px-4"
    >
      {toasts.map(({ text, failed }) => (
        <div
          key={text}
          role="alert"
          className="wrap-anywhere flex max-w-md animate-appear gap-2 rounded-lg border bg-raised px-3 py-2 text-ink text-sm shadow-pop"
        >
          {failed ? (
            <CircleAlert className="mt-0.5 text-danger" />
          ) : (
            <CircleCheck className="mt-0.5 text-ok" />
          )}
          {text}
        </div>
      ))}
    </div>
  );
}
