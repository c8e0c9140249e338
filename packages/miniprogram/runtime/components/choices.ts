import { h } from '../shell/dom.ts';
import { Builtin, Field } from './builtin.ts';

function drawToggle(toggle: Builtin, mark: HTMLElement) {
  toggle.ariaChecked = String(toggle.flag('checked'));
  mark.style.setProperty('--accent', toggle.text('color') || '#07c160');
}

abstract class Choice extends Builtin {
  private readonly mark = h('span', { part: 'mark' });

  constructor(private readonly kind: 'checkbox' | 'radio') {
    super();
    this.inside(this.mark, h('slot'));
  }

  override activate() {
    const group = this.closest<Group>(`wx-${this.kind}-group`);
    const wasChecked = this.flag('checked');
    if (this.kind === 'radio' && wasChecked) return;
    if (this.kind === 'radio') group?.reset();
    this.commit('checked', !wasChecked);
    group?.emit('change', { value: group.value });
  }

  protected override draw() {
    this.actAs(this.kind);
    drawToggle(this, this.mark);
  }
}

export class Checkbox extends Choice {
  constructor() {
    super('checkbox');
  }
}

export class Radio extends Choice {
  constructor() {
    super('radio');
  }
}

/** A checkbox-group or a radio-group. */
export class Group extends Field {
  private get checked() {
    return [...this.querySelectorAll<Choice>(`${this.localName.replace(/-group$/, '')}[checked]`)];
  }

  get value() {
    const values = this.checked.map((choice) => choice.text('value'));
    return this.localName === 'wx-radio-group' ? (values[0] ?? '') : values;
  }

  reset() {
    for (const choice of this.checked) choice.commit('checked', false);
  }
}

export class Switch extends Field {
  private readonly mark = h('span', { part: 'mark' });

  constructor() {
    super();
    this.inside(this.mark);
  }

  get value() {
    return this.flag('checked');
  }

  reset() {
    this.commit('checked', false);
  }

  override activate() {
    this.commit('checked', !this.value);
    this.emit('change', { value: this.value });
  }

  protected override draw() {
    this.actAs('switch');
    drawToggle(this, this.mark);
  }
}

export class Slider extends Field {
  private readonly range = h('input', { type: 'range', part: 'range' });
  private readonly info = h('span', { part: 'info' });

  constructor() {
    super();
    this.inside(this.range, this.info);
    this.range.oninput = () => {
      this.commit('value', this.range.valueAsNumber);
      this.emit('changing', { value: this.value });
    };
    this.range.onchange = () => this.emit('change', { value: this.value });
  }

  get value() {
    return this.range.valueAsNumber;
  }

  reset() {
    this.commit('value', this.number('min'));
  }

  protected override draw() {
    const limits = { min: this.number('min'), max: this.number('max', 100), step: this.number('step', 1) };
    Object.assign(this.range, limits, { value: this.number('value'), disabled: this.flag('disabled') });
    this.range.style.accentColor = this.text('active-color') || '#058a45';
    Object.assign(this.info, { hidden: !this.flag('show-value'), textContent: this.range.value });
  }
}
