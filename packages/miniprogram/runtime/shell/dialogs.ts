import { coloured, h, shellPart } from './dom.ts';
import { t } from './text.ts';

export interface ToastOptions {
  title?: string;
  icon?: string;
  /** Without one it stays until it is hidden. */
  duration?: number;
  mask?: boolean;
}

let toast: { element: HTMLElement; timer?: number } | undefined;

export function hideToast() {
  toast?.element.remove();
  clearTimeout(toast?.timer);
}

/** A toast and a loading indicator take each other's place, as in WeChat. */
export function showToast({ title = '', icon = 'success', duration, mask }: ToastOptions) {
  hideToast();
  const sign = icon !== 'none' && h('i', { className: icon === 'loading' ? 'spinner' : icon });
  const box = h('div', { className: 'toast', role: 'status' }, sign, String(title));
  const element = shellPart('phone').appendChild(
    h('div', { className: mask ? 'layer' : 'layer passable' }, box),
  );
  toast = { element, timer: duration === undefined ? undefined : setTimeout(hideToast, duration) };
}

interface Choice<T> {
  label: string;
  value: T;
  color?: string;
}

/** Resolves to the chosen value. A sheet can also be dismissed, which gives nothing. */
export function ask<T>(kind: 'modal' | 'sheet', content: Node[], choices: Choice<T>[]) {
  return new Promise<T | undefined>((resolve) => {
    function answer(value?: T) {
      layer.remove();
      resolve(value);
    }
    const buttons = choices.map(({ label, value, color }) =>
      coloured(h('button', { onclick: () => answer(value) }, String(label)), color),
    );
    const box = h('div', { className: kind, role: 'dialog' }, ...content, h('footer', {}, ...buttons));
    const layer = h('div', { className: 'layer dim' }, box);
    if (kind === 'sheet') {
      layer.onclick = ({ target }) => target === layer && answer();
      layer.onkeydown = ({ key }) => key === 'Escape' && answer();
    }
    shellPart('phone').append(layer);
    (box.querySelector<HTMLElement>('input, select') ?? buttons.at(-1))?.focus();
  });
}

export interface ModalOptions {
  title?: string;
  content?: string;
  showCancel?: boolean;
  cancelText?: string;
  cancelColor?: string;
  confirmText?: string;
  confirmColor?: string;
  editable?: boolean;
  placeholderText?: string;
}

export async function showModal({
  title = '',
  content = '',
  showCancel = true,
  editable,
  ...look
}: ModalOptions) {
  const field = editable
    ? h('input', { value: content, placeholder: look.placeholderText ?? '' })
    : undefined;
  const cancel = { label: look.cancelText ?? t.cancel, value: false, color: look.cancelColor };
  const confirm = { label: look.confirmText ?? t.ok, value: true, color: look.confirmColor ?? '#576b95' };
  const parts = [h('h2', {}, title), field ?? h('p', {}, content)];
  const isConfirmed = await ask('modal', parts, showCancel ? [cancel, confirm] : [confirm]);
  return { confirm: isConfirmed, cancel: !isConfirmed, content: field?.value };
}

export async function showActionSheet(options: {
  itemList: string[];
  itemColor?: string;
  alertText?: string;
}) {
  const items = options.itemList.map((label, value) => ({ label, value, color: options.itemColor }));
  const heading = h('p', {}, options.alertText);
  const tapIndex = await ask('sheet', [heading], [...items, { label: t.cancel, value: -1 }]);
  if (tapIndex === undefined || tapIndex < 0) throw new Error('cancel');
  return { tapIndex };
}
