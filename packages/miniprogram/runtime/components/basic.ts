import { assetUrl } from '../paths.ts';
import { h } from '../shell/dom.ts';
import { reportUnsupported } from '../shell/notice.ts';
import { t } from '../shell/text.ts';
import { Builtin } from './builtin.ts';

const FITS: Record<string, string> = {
  scaleToFill: 'fill',
  aspectFit: 'contain',
  aspectFill: 'cover',
  widthFix: 'fill',
  heightFix: 'fill',
};

export class Picture extends Builtin {
  private readonly image = h('img', { part: 'image', alt: '', draggable: false });
  /** A mode that follows the picture's shape overrides the size that the program's styles give. */
  private readonly sizing = h('style');

  constructor() {
    super();
    this.inside(this.sizing, this.image);
    this.image.onload = () =>
      this.emit('load', { width: this.image.naturalWidth, height: this.image.naturalHeight });
    this.image.onerror = () => this.emit('error', { errMsg: `GET ${this.text('src')} failed` });
  }

  protected override draw(changed: Set<string>) {
    const mode = this.text('mode') || 'scaleToFill';
    const free = { widthFix: 'height', heightFix: 'width' }[mode];
    this.sizing.textContent = free ? `:host, img { ${free}: auto !important }` : '';
    Object.assign(this.image.style, {
      objectFit: FITS[mode] ?? 'none',
      objectPosition: FITS[mode] ? '' : mode,
    });
    this.image.hidden = !this.text('src');
    this.image.referrerPolicy = 'same-origin';
    if (changed.has('src') && this.text('src')) this.image.src = assetUrl(this.owner, this.text('src'));
  }
}

const TICK = 'M7 12.5l3.5 3.5 6.5-7';
const CROSS = 'M8 8l8 8M16 8l-8 8';
/** A colour, a path, and whether it lies on a disc. */
const ICONS: Record<string, [string, string, boolean]> = {
  success: ['#09bb07', TICK, true],
  success_no_circle: ['#09bb07', 'M2 13l7 6L22 5', false],
  info: ['#10aeff', 'M12 7v.5M12 11v6', true],
  warn: ['#f76260', 'M12 6v8M12 17v.5', true],
  waiting: ['#10aeff', 'M12 6v6.5h5', true],
  cancel: ['#f43530', CROSS, true],
  clear: ['#b2b2b2', CROSS, true],
  download: ['#09bb07', 'M12 6v11M8 13l4 4 4-4', true],
  search: ['#b2b2b2', 'M16 16l6 6M18 10a8 8 0 1 1-16 0 8 8 0 0 1 16 0', false],
  circle: ['#c9c9c9', 'M23 12a11 11 0 1 1-22 0 11 11 0 0 1 22 0', false],
};

export class Icon extends Builtin {
  private readonly box = h('span', { part: 'icon' });

  constructor() {
    super();
    this.inside(this.box);
  }

  protected override draw() {
    const type = this.text('type');
    const [color = '', path = '', hasDisc] = ICONS[type] ?? ICONS[type.replace(/_circle$|^safe_/, '')] ?? [];
    const disc = hasDisc ? '<circle cx="12" cy="12" r="12" fill="currentColor"/>' : '';
    const stroke = `stroke="${hasDisc ? '#fff' : 'currentColor'}" stroke-width="2" stroke-linecap="round"`;
    this.box.innerHTML = `<svg viewBox="0 0 24 24">${disc}<path d="${path}" fill="none" ${stroke}/></svg>`;
    const size = this.number('size', 23);
    const width = this.text('size').endsWith('rpx') ? `${size / 7.5}vw` : `${size}px`;
    Object.assign(this.box.style, { width, color: this.text('color') || color });
  }
}

export class Progress extends Builtin {
  private readonly bar = h('div', { part: 'bar' });
  private readonly track = h('div', { part: 'track' }, this.bar);
  private readonly info = h('span', { part: 'info' });

  constructor() {
    super();
    this.inside(this.track, this.info);
  }

  protected override draw() {
    const percent = Math.max(0, Math.min(100, this.number('percent')));
    Object.assign(this, { role: 'progressbar', ariaValueNow: String(percent) });
    this.bar.style.width = `${percent}%`;
    this.bar.style.setProperty('--accent', this.text('active-color') || this.text('color') || '#09bb07');
    this.track.style.setProperty('--fill', this.text('background-color') || '#ebebeb');
    Object.assign(this.track.style, {
      height: `${this.number('stroke-width', 6)}px`,
      borderRadius: `${this.number('border-radius')}px`,
    });
    Object.assign(this.info, { hidden: !this.flag('show-info'), textContent: `${percent}%` });
  }
}

export class Navigator extends Builtin {
  static follow: (openType: string, options: { url: string; delta: number }) => void;

  override activate() {
    const openType =
      this.text('target') === 'miniProgram' ? 'miniProgram' : this.text('open-type', 'navigate');
    Navigator.follow(openType, { url: this.text('url'), delta: this.number('delta', 1) });
  }

  protected override draw() {
    this.actAs('link');
  }
}

/** Takes the place of a component that the preview lacks. What it contains is still shown. */
export class Missing extends Builtin {
  protected override draw() {
    if (this.shadowRoot) return;
    const name = `<${this.localName.slice('wx-'.length)}>`;
    this.toggleAttribute('missing', true);
    this.inside(h('div', { part: 'missing' }, t.unsupported(name)), h('slot'));
    reportUnsupported(name);
  }
}
