import { lazy } from 'react';
import type { Plugin } from '../slots.tsx';
import { t } from './text.ts';

export default {
  order: 60,
  meSettings: [{ id: 'appearance', label: t.appearance, component: lazy(() => import('./appearance.tsx')) }],
} satisfies Plugin;
