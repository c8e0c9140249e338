export async function setUp({ owner, member, groupId }) {
  const runId = await member.start(groupId, '@Bot ::shell touch a');
  const [{ id: approvalId }] = (await owner.run(runId, 'awaiting_approval')).approvals;
  await owner.api('POST /api/approvals/:approvalId/decision', {
    approvalId,
    decision: 'allow',
    scope: 'always',
  });
  await owner.run(runId);
  return { approvalId, ruleId: (await owner.api('GET /api/rules')).items[0].id };
}

export const routes = {
  'POST /api/approvals/:approvalId/decision': ['owner', { decision: 'allow' }],
  'GET /api/approvals/:approvalId/action': 'members',
  'GET /api/rules': 'users',
  'DELETE /api/rules/:ruleId': 'owner',
  'GET /api/audit': 'admins',
  'GET /api/lending': 'users',
  'PATCH /api/lending': ['users', { paused: true }],
  'GET /api/lending/usage': 'users',
  'GET /api/lending/runs': ['users', ({ member }) => ({ userId: member.id })],
  'GET /api/machines/:machineId/ceiling': 'owner',
};

export const events = { 'approval.updated': 'members' };
