export { ADAPTERS, Installer } from './agents/installer.ts';
export { type DaemonConfig, type RunningDaemon, startDaemon } from './daemon.ts';
export * from './home/index.ts';
export { deleteWorkspace, listWorkspaces } from './workspaces/inventory.ts';
