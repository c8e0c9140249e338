import { Settings } from '../settings.ts';
import { type Endpoints, Nothing } from './endpoint.ts';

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
} satisfies Endpoints;
