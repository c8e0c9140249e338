import type { Feature, Platform } from '../platform/feature.ts';
import { accounts } from './accounts/index.ts';
import { admin } from './admin/index.ts';
import { apiTokens } from './api-tokens/index.ts';
import { approvals } from './approvals/index.ts';
import { attachments } from './attachments/index.ts';
import { auditLog } from './audit/index.ts';
import { automations } from './automations/index.ts';
import { bots } from './bots/index.ts';
import { cast } from './cast/index.ts';
import { changes } from './changes/index.ts';
import { chat } from './chat/index.ts';
import { checkpoints } from './checkpoints/index.ts';
import { collisions } from './collisions/index.ts';
import { groups } from './groups/index.ts';
import { handOffs } from './hand-offs/index.ts';
import { lending } from './lending/index.ts';
import { machines } from './machines/index.ts';
import { mcpServers } from './mcp-servers/index.ts';
import { messages } from './messages/index.ts';
import { notifications } from './notifications/index.ts';
import { oidc } from './oidc/index.ts';
import { presence } from './presence/index.ts';
import { previewPins } from './preview-pins/index.ts';
import { previews } from './previews/index.ts';
import { profile } from './profile/index.ts';
import { push } from './push/index.ts';
import { questions } from './questions/index.ts';
import { reading } from './reading/index.ts';
import { retention } from './retention/index.ts';
import { runs } from './runs/index.ts';
import { search } from './search/index.ts';
import { services } from './services/index.ts';
import { settings } from './settings/index.ts';
import { steering } from './steering/index.ts';
import { tools } from './tools/index.ts';
import { upkeep } from './upkeep/index.ts';
import { usage } from './usage/index.ts';
import { workspaces } from './workspaces/index.ts';

/** Every feature, lower ones first. Migrations and listeners run in this order. */
export function createFeatures(platform: Platform): Feature[] {
  const features = [
    settings(platform),
    auditLog(platform),
    accounts(platform),
    profile(platform),
    apiTokens(platform),
    oidc(platform),
    machines(platform),
    bots(platform),
    groups(platform),
    messages(platform),
    reading(platform),
    presence(platform),
    lending(platform),
    runs(platform),
    approvals(platform),
    steering(platform),
    workspaces(platform),
    changes(platform),
    attachments(platform),
    checkpoints(platform),
    collisions(platform),
    questions(platform),
    handOffs(platform),
    services(platform),
    previews(platform),
    previewPins(platform),
    cast(platform),
    search(platform),
    automations(platform),
    notifications(platform),
    push(platform),
    upkeep(platform),
    mcpServers(platform),
    usage(platform),
    retention(platform),
    admin(platform),
  ];
  return [...features, tools(platform, features), chat(platform, features)];
}
