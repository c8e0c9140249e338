import type { Run } from '@gonggong/protocol';
import { FileDiff } from 'lucide-react';
import { lazy } from 'react';
import { Link, tabHref } from '../routes.ts';
import type { Plugin } from '../slots.tsx';
import { cx, showDialog } from '../ui/index.ts';
import { t as workspaceText } from '../workspaces/text.ts';
import { Counts } from './counts.tsx';
import { t } from './run-text.ts';

const ReceiptDialog = lazy(() => import('./receipt.tsx'));

function RunSummary({ run }: { run: Run }) {
  const { changes } = run;
  if (!run.end || !run.startedAt) return null;
  return (
    <>
      {changes && (
        <Link
          href={tabHref(run.groupId, 'changes', { run: run.id })}
          className="inline-flex items-center gap-1.5 hover:text-ink"
        >
          <span className={cx(changes.undoneBy && 'line-through')}>{t.files(changes.files)}</span>
          {changes.undoneBy ? t.undone : <Counts {...changes} />}
        </Link>
      )}
      <button
        type="button"
        className="hover:text-ink"
        onClick={() => showDialog((close) => <ReceiptDialog run={run} onClose={close} />)}
      >
        {t.receipt}
      </button>
    </>
  );
}

export default {
  order: 30,
  runFooter: [RunSummary],
  tabs: [
    {
      id: 'changes',
      label: workspaceText.changes,
      icon: FileDiff,
      component: lazy(() => import('./changes-tab.tsx')),
      offered: (group) => group.botIds.length > 0,
    },
  ],
} satisfies Plugin;
