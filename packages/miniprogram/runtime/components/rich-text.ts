import { convertRpx } from '../../src/rpx.ts';
import { assetUrl } from '../paths.ts';
import { Builtin } from './builtin.ts';

const TAGS = new Set(
  `a abbr address article aside b bdi bdo big blockquote br caption center cite code col colgroup dd del div dl dt
  em fieldset font footer h1 h2 h3 h4 h5 h6 header hr i img ins label legend li mark nav ol p pre q rt ruby s
  section small span strong sub sup table tbody td tfoot th thead tr tt u ul`.split(/\s+/),
);
const ATTRIBUTES = new Set('class style alt src width height colspan rowspan span start type dir'.split(' '));

interface RichNode {
  name?: string;
  text?: string;
  attrs?: Record<string, unknown>;
  children?: RichNode[];
}

/** The parsed document is inert: it runs no script and loads nothing. */
const parse = (html: string) => new DOMParser().parseFromString(`<body>${html}`, 'text/html').body;

function fromDom(node: Node): RichNode {
  if (!(node instanceof Element))
    return { text: node instanceof Text ? node.data.replaceAll('&', '&amp;') : '' };
  const attrs = Object.fromEntries([...node.attributes].map(({ name, value }) => [name, value]));
  return { name: node.localName, attrs, children: [...node.childNodes].map(fromDom) };
}

/** As in WeChat, only listed tags and attributes are kept, so markup from a server cannot run. */
export class RichText extends Builtin {
  protected override draw(changed: Set<string>) {
    if (!changed.has('nodes')) return;
    const nodes = this.raw('nodes');
    const list: RichNode[] = Array.isArray(nodes)
      ? nodes
      : [...parse(this.text('nodes')).childNodes].map(fromDom);
    this.replaceChildren(...list.flatMap((node) => this.build(node)));
  }

  private build({ name, text = '', attrs = {}, children = [] }: RichNode): (Node | string)[] {
    if (!name) return [parse(String(text).replaceAll('<', '&lt;')).textContent ?? ''];
    if (!TAGS.has(name.toLowerCase())) return [];
    const element = document.createElement(name);
    const scope = this.node?.ownerShadowRoot?.getHostNode().getBackendElement();
    const prefix = scope instanceof Element && scope.getAttribute('wx-host');
    const convert: Record<string, (value: string) => string> = {
      style: convertRpx,
      src: (source) => assetUrl(this.owner, source),
      class: (names) => (prefix ? names.replace(/\S+/g, `${prefix}--$&`) : names),
    };
    for (const [key, value] of Object.entries(attrs))
      if (ATTRIBUTES.has(key)) element.setAttribute(key, (convert[key] ?? String)(String(value)));
    element.append(...children.flatMap((child) => this.build(child)));
    return [element];
  }
}
