import { viteApp } from '@gonggong/testkit';

const range = (count: number) => Array.from({ length: count }, (_, n) => n);

const widget = (name: string) => `import { Button, Card, Space, Tag } from 'antd';
import { useMemo, useState } from 'react';

const ROWS = ${JSON.stringify(
  range(8).map((n) => ({ id: `${name}-${n}`, amount: (n * 7919 + name.length) % 1000 })),
  null,
  2,
)};

export default function ${name}({ open }) {
  const [limit, setLimit] = useState(3);
  const total = useMemo(() => ROWS.slice(0, limit).reduce((sum, row) => sum + row.amount, 0), [limit]);
  if (!open) return null;
  return (
    <Card title="${name}">
      <Space>
        <Tag>{total}</Tag>
        <Button onClick={() => setLimit(limit + 1)}>More</Button>
      </Space>
    </Card>
  );
}
`;

const parent = (
  name: string,
  folder: string,
  children: string[],
  extra = '',
) => `${children.map((child) => `import ${child} from '${folder}/${child}.jsx';`).join('\n')}

export default function ${name}({ open = true }) {
  return <div>${extra}${children.map((child, n) => `<${child} open={open && ${n === 0}} />`).join('')}</div>;
}
`;

/** React, antd and 300 modules of the app's own: 15 sections of 19 widgets. It has loaded when `#ready` is there. */
export function benchmarkApp() {
  const sections = range(15).map((n) => `Section${n}`);
  const files: Record<string, string> = {
    'src/App.jsx': parent('App', './sections', sections, '<h1 id="ready">Ready</h1>'),
  };
  for (const section of sections) {
    const widgets = range(19).map((n) => `${section}Widget${n}`);
    files[`src/sections/${section}.jsx`] = parent(section, '../widgets', widgets);
    for (const name of widgets) files[`src/widgets/${name}.jsx`] = widget(name);
  }
  return viteApp(files, { antd: '6' });
}
