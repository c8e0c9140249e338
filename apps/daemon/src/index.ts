export { NO_CEILING } from '@gonggong/protocol';
export { ADAPTERS, Installer } from './agents/installer.ts';
export { checkOut } from './checkpoints/check-out.ts';
export { type DaemonConfig, type RunningDaemon, startDaemon } from './daemon.ts';
export { readCeiling, writeCeiling } from './permissions/ceiling.ts';
export * from './upkeep/api.ts';
export { deleteWorkspace, listWorkspaces } from './workspaces/inventory.ts';

export const loadWindowHost = () => import('./cast/capture/host.ts');
