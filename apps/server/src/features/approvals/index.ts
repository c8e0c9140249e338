import { mayApprove, Problem } from '@gonggong/protocol';
import type { Feature, Platform } from '../../platform/feature.ts';
import { getBot } from '../bots/bots.ts';
import { findRun, getVisibleRun } from '../runs/runs.ts';
import {
  APPROVAL_DEADLINE,
  approvalEvent,
  approvalsOf,
  decisionOf,
  getApproval,
  openApproval,
  selectApprovals,
  settleApproval,
} from './approvals.ts';
import { migrations } from './tables.ts';

const isPending = ({ status }: { status: string }) => status === 'pending';

export function approvals({ store }: Pick<Platform, 'store'>): Feature {
  return {
    migrations,
    runMessages: { 'approval.request': openApproval },
    deadlines: {
      [APPROVAL_DEADLINE]: async (tx, id) =>
        settleApproval(tx, await getApproval(tx.db, id), { status: 'expired' }),
    },
    async changes(db, { groupId, since, limit }) {
      const changed = selectApprovals(db).where('groupId', '=', groupId).where('rev', '>', since);
      return (await changed.limit(limit).execute()).map(approvalEvent);
    },
    async related(db, { groupId }) {
      const pending = selectApprovals(db).where('groupId', '=', groupId).where('status', '=', 'pending');
      return (await pending.execute()).map(approvalEvent);
    },
    async reconcile({ db }, machine) {
      const decided = [];
      for (const runId of machine.runs) {
        if ((await findRun(db, runId))?.machineId !== machine.id) continue;
        decided.push(...(await approvalsOf(db, runId)).filter((row) => !isPending(row)));
      }
      return decided.map(decisionOf);
    },
    listeners: {
      async 'run.counting-cards'({ db }, counts) {
        counts.approvals += (await approvalsOf(db, counts.runId)).filter(isPending).length;
      },
      async 'run.ended'(tx, run) {
        for (const row of (await approvalsOf(tx.db, run.id)).filter(isPending)) {
          await settleApproval(tx, row, { status: 'void' });
        }
      },
    },
    routes: {
      'POST /api/approvals/:approvalId/decision': ({ input, user }) =>
        store.write(async (tx) => {
          const row = await getApproval(tx.db, input.approvalId);
          const run = await getVisibleRun(tx.db, row.runId, user.id);
          if (!mayApprove(await getBot(tx.db, run.botId), user.id)) {
            throw new Problem('forbidden', "Only the Bot's owner or a delegate can decide");
          }
          if (!isPending(row)) throw new Problem('already_settled', `This request is already ${row.status}`);
          const status = input.decision === 'allow' ? 'allowed' : 'denied';
          return settleApproval(tx, row, { status, decidedBy: user.id, reason: input.reason || null });
        }),
    },
  };
}
