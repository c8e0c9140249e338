import { convertRpx } from '../../src/rpx.ts';
import { h } from '../shell/dom.ts';
import { Field } from './builtin.ts';

const INPUT_MODES: Record<string, string> = { number: 'numeric', digit: 'decimal', idcard: 'text' };

abstract class TextField extends Field {
  private readonly placeholderStyle = h('style');

  constructor(protected readonly control: HTMLInputElement | HTMLTextAreaElement) {
    super();
    this.inside(this.placeholderStyle, control);
    const tell = (type: string) => this.emit(type, { value: control.value, cursor: control.selectionStart });
    control.oninput = () => {
      this.commit('value', control.value);
      tell('input');
    };
    control.onfocus = () => tell('focus');
    control.onblur = () => tell('blur');
    control.onkeydown = ({ key, isComposing }) => {
      if (key === 'Enter' && !isComposing && control instanceof HTMLInputElement) tell('confirm');
    };
  }

  get value() {
    return this.control.value;
  }

  reset() {
    this.commit('value', '');
  }

  override activate() {
    this.control.focus();
  }

  protected override draw(changed: Set<string>) {
    const { control } = this;
    // Writing the same text again would end an input method's composition.
    if (changed.has('value') && control.value !== this.text('value')) control.value = this.text('value');
    const limit = this.number('maxlength', 140);
    if (limit < 0) control.removeAttribute('maxlength');
    else control.maxLength = limit;
    Object.assign(control, { placeholder: this.text('placeholder'), disabled: this.flag('disabled') });
    this.placeholderStyle.textContent = `::placeholder { ${convertRpx(this.text('placeholder-style'))} }`;
    if (['focus', 'auto-focus'].some((name) => changed.has(name) && this.flag(name))) control.focus();
  }
}

export class Input extends TextField {
  constructor() {
    super(h('input', { part: 'control' }));
  }

  protected override draw(changed: Set<string>) {
    const type = this.flag('password') || this.text('type') === 'password' ? 'password' : 'text';
    const inputMode = INPUT_MODES[this.text('type')] ?? 'text';
    if (this.control.type !== type) this.control.setAttribute('type', type);
    Object.assign(this.control, { inputMode, enterKeyHint: this.text('confirm-type', 'done') });
    super.draw(changed);
  }
}

export class Textarea extends TextField {
  constructor() {
    super(h('textarea', { part: 'control' }));
  }
}
