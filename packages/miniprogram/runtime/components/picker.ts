import { ask } from '../shell/dialogs.ts';
import { h } from '../shell/dom.ts';
import { reportUnsupported } from '../shell/notice.ts';
import { t } from '../shell/text.ts';
import { Field } from './builtin.ts';

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
/** How much of `2027-01-31` each precision keeps. */
const DATE_LENGTHS: Record<string, number> = { year: 4, month: 7 };

export class Picker extends Field {
  /** While its sheet is open. */
  private columns?: HTMLSelectElement[];

  private get mode() {
    return this.text('mode') || 'selector';
  }

  get value() {
    return this.raw('value') ?? (this.mode === 'selector' ? 0 : '');
  }

  reset() {
    this.commit('value', { selector: 0, multiSelector: this.ranges().map(() => 0) }[this.mode] ?? '');
  }

  override async activate() {
    const { mode } = this;
    if (mode === 'region') return reportUnsupported('<picker mode="region">');
    const { controls, read } = mode === 'date' || mode === 'time' ? this.clock(mode) : this.lists();
    const isConfirmed = await ask(
      'sheet',
      [h('p', {}, this.text('header-text')), h('div', { className: 'columns' }, ...controls)],
      [
        { label: t.cancel, value: false },
        { label: t.ok, value: true, color: '#07c160' },
      ],
    );
    this.columns = undefined;
    if (!isConfirmed) return this.emit('cancel');
    const value = read();
    this.commit('value', value);
    this.emit('change', { value });
  }

  /** A `columnchange` handler usually replaces the columns after it while the sheet is open. */
  protected override draw(changed: Set<string>) {
    this.actAs('button');
    const key = this.text('range-key');
    const ranges = this.ranges();
    this.columns?.forEach((column, index) => {
      const wanted = changed.has('value') ? Number([this.value].flat()[index]) || 0 : column.selectedIndex;
      const labels = listOf(ranges[index]).map((item) => String(key ? Object(item)[key] : item));
      column.replaceChildren(...labels.map((label) => h('option', {}, label)));
      column.selectedIndex = Math.max(0, Math.min(wanted, labels.length - 1));
    });
  }

  private ranges() {
    return this.mode === 'multiSelector' ? listOf(this.raw('range')) : [this.raw('range')];
  }

  private lists() {
    const isMulti = this.mode === 'multiSelector';
    const controls = this.ranges().map((_range, column) => {
      const list = h('select', { size: 5 });
      if (isMulti) list.onchange = () => this.emit('columnchange', { column, value: list.selectedIndex });
      return list;
    });
    this.columns = controls;
    this.draw(new Set(['value']));
    const indexes = () => controls.map(({ selectedIndex }) => selectedIndex);
    // WeChat gives a single index as a string.
    return { controls, read: () => (isMulti ? indexes() : String(indexes()[0])) };
  }

  private clock(type: 'date' | 'time') {
    const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString();
    const whole = (text: string) => (text && type === 'date' ? `${text}-01-01`.slice(0, 10) : text);
    const now = type === 'date' ? local.slice(0, 10) : local.slice(11, 16);
    const [min, max] = [whole(this.text('start')), whole(this.text('end'))];
    const input = h('input', { type, min, max, value: whole(this.text('value')) || now });
    function bounded() {
      const { rangeUnderflow, rangeOverflow } = input.validity;
      return rangeUnderflow ? min : rangeOverflow ? max : input.value || now;
    }
    return { controls: [input], read: () => bounded().slice(0, DATE_LENGTHS[this.text('fields')]) };
  }
}
