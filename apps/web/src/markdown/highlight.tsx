import { common, createLowlight } from 'lowlight';
import { createElement, type ReactNode } from 'react';

const lowlight = createLowlight(common);
type Node = ReturnType<typeof lowlight.highlight>['children'][number];

function toReact(node: Node): ReactNode {
  if (node.type === 'text') return node.value;
  if (node.type !== 'element') return null;
  return createElement(
    'span',
    { className: [node.properties.className].flat().join(' ') },
    ...node.children.map(toReact),
  );
}

/** `language` is a name or a file extension. Code in one that is not known stays plain. */
export function highlight(code: string, language: string): ReactNode {
  if (!lowlight.registered(language)) return code;
  return createElement('span', null, ...lowlight.highlight(language, code).children.map(toReact));
}
