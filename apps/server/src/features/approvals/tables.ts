import type { Approval } from '@gonggong/protocol';
import { type Migration, primary, required } from '../../platform/db/database.ts';

export type ApprovalRow = Omit<Approval, 'action'> & { action: string };

declare module '../../platform/db/database.ts' {
  interface Tables {
    approvals: ApprovalRow;
  }
}

export const migrations: Migration[] = [
  {
    name: 'approvals-1',
    async up({ schema }) {
      await schema
        .createTable('approvals')
        .addColumn('id', 'text', primary)
        .addColumn('runId', 'text', required)
        .addColumn('groupId', 'text', required)
        .addColumn('rev', 'bigint', required)
        .addColumn('why', 'text', required)
        .addColumn('status', 'text', required)
        .addColumn('decidedBy', 'text')
        .addColumn('reason', 'text')
        .addColumn('createdAt', 'bigint', required)
        .addColumn('expiresAt', 'bigint', required)
        .addColumn('action', 'text', required)
        .execute();
      await schema.createIndex('approvals_by_run').on('approvals').column('runId').execute();
      await schema.createIndex('approvals_by_revision').on('approvals').columns(['groupId', 'rev']).execute();
      await schema
        .createIndex('approvals_by_status')
        .on('approvals')
        .columns(['groupId', 'status'])
        .execute();
    },
  },
];
