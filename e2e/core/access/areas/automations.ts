const webhook = { name: 'Deploys', text: 'Deployed', trigger: { kind: 'webhook' } };

export async function setUp({ owner, groupId }) {
  return {
    automationId: (await owner.api('POST /api/groups/:groupId/automations', { groupId, ...webhook })).id,
  };
}

export const routes = {
  'GET /api/groups/:groupId/automations': 'members',
  'POST /api/groups/:groupId/automations': ['members', webhook],
  'PATCH /api/groups/:groupId/automations/:automationId': ['owner', { paused: true }],
  'DELETE /api/groups/:groupId/automations/:automationId': 'owner',
  'POST /api/groups/:groupId/automations/:automationId/url': 'owner',
  'GET /api/schedule-times': ['users', { cron: '0 9 * * 1', timeZone: 'UTC' }],
  'POST /api/hooks/:secret': ['bearer', { secret: 'w'.repeat(43) }],
};
