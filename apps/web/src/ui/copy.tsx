import { Check, Copy } from 'lucide-react';
import { useEffect, useState } from 'react';
import { IconButton } from './button.tsx';
import { common } from './text.ts';
import { toastError } from './toast.tsx';

/** Outside a secure context there is no `navigator.clipboard`, but a copy event may still fill the clipboard. */
export async function copyText(text: string) {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', fill);
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', fill);
  if (!copied) throw new Error('The browser refused to copy');
}

export function CopyButton({
  text,
  label = common.copy,
  className,
}: {
  text: string;
  label?: string;
  className?: string;
}) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(false), 1500) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <IconButton
      size="xs"
      icon={copied ? Check : Copy}
      label={copied ? common.copied : label}
      className={className}
      onClick={() => copyText(text).then(() => setCopied(true), toastError)}
    />
  );
}

/** A command or a link to take elsewhere. */
export function CopyField({ text, label }: { text: string; label?: string }) {
  return (
    <div className="flex items-start gap-2 rounded-lg border bg-sunken py-2 pr-2 pl-3">
      <code className="min-w-0 flex-1 select-all whitespace-pre-wrap break-all py-1 font-mono text-xs">
        {text}
      </code>
      <CopyButton text={text} label={label} />
    </div>
  );
}
