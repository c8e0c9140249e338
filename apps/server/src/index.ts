export { moveInstallation } from './move.ts';
export type { ServerConfig } from './platform/config.ts';
export { type RunningServer, startServer } from './server.ts';
