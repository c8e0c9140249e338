import { GroupSettings, Settings } from '../settings.ts';
import { type Endpoints, InGroup, Nothing } from './endpoint.ts';

export const settingsEndpoints = {
  'GET /api/settings': {
    summary: "The team's limits and switches",
    access: 'user',
    input: Nothing,
    output: Settings,
  },
  'PATCH /api/settings': {
    summary: "Change some of the team's limits and switches",
    access: 'admin',
    input: Settings.partial(),
    output: Settings,
  },
  'GET /api/groups/:groupId/settings': {
    summary: "The limits that this group has in place of the team's",
    access: 'member',
    input: InGroup,
    output: GroupSettings,
  },
  'PUT /api/groups/:groupId/settings': {
    summary: "Set this group's own limits; those left out follow the team's",
    access: 'groupAdmin',
    input: InGroup.extend(GroupSettings.shape),
    output: GroupSettings,
  },
} satisfies Endpoints;
