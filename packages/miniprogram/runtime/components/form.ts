import { reportUnsupported } from '../shell/notice.ts';
import { Builtin, Field } from './builtin.ts';

/** Custom components with the `wx://form-field` behaviour. */
export const formFields = new WeakMap<Element, { data: { name?: unknown; value?: unknown } }>();

export class Form extends Builtin {
  submit(button: Builtin) {
    const entries = [...this.querySelectorAll('*')].map((element) => {
      const { name, value } =
        element instanceof Field
          ? { name: element.text('name'), value: element.value }
          : (formFields.get(element)?.data ?? {});
      return [name, value];
    });
    const target = { id: button.node?.id, dataset: button.node?.dataset };
    this.emit('submit', { value: Object.fromEntries(entries.filter(([name]) => name)), target });
  }

  reset() {
    for (const element of this.querySelectorAll('*')) if (element instanceof Field) element.reset();
    this.emit('reset');
  }
}

export class Button extends Builtin {
  override activate() {
    const form = this.closest<Form>('wx-form');
    if (this.text('form-type') === 'submit') form?.submit(this);
    if (this.text('form-type') === 'reset') form?.reset();
    if (this.text('open-type')) reportUnsupported(`<button open-type="${this.text('open-type')}">`);
  }

  protected override draw() {
    this.actAs('button');
  }
}

export class Label extends Builtin {
  private pressed: EventTarget[] = [];

  constructor() {
    super();
    this.addEventListener('click', (event) => {
      this.pressed = event.composedPath();
    });
  }

  override activate() {
    const control = this.text('for')
      ? this.byId(this.text('for'))
      : this.querySelector('wx-checkbox, wx-radio, wx-switch, wx-button, wx-input, wx-textarea');
    // A tap on the control itself has already worked it.
    if (control instanceof Builtin && !this.pressed.includes(control) && !control.flag('disabled'))
      control.activate?.();
  }
}
