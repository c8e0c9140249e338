// What a command line or a desktop shell needs to look after a machine, with or without a running daemon.
export { examineStopped } from '../doctor/doctor.ts';
export { measureNetwork } from '../doctor/network.ts';
export { probeLink } from '../doctor/probe.ts';
export { changeConfig, readConfig } from '../home/config.ts';
export { defaultHomeDir, Home, openHome } from '../home/home.ts';
export { installDaemon, ownCommand, shellWord, writeLauncher } from '../home/launcher.ts';
export { askLockHolder, homeId, isDaemonRunning, lockHome } from '../home/lock.ts';
export { logFile, readLog } from '../home/log.ts';
export { replaceDaemon, rollBackDaemon, sha256Of, UPGRADE_BY_HAND } from '../installs/daemon-file.ts';
export { installPackages } from '../installs/packages.ts';
export { installTool, listTools } from '../installs/tools.ts';
export * from '../link/binding.ts';
export { createDialer, type ServerAddress } from '../link/dialer.ts';
export { findBrowser } from '../previews/screenshot.ts';
export { ProviderStore, sameName } from '../providers/store.ts';
export { describeTest } from '../providers/trial.ts';
export { xml } from '../service/definitions.ts';
export { installService, readServiceEnv, serviceState, uninstallService } from '../service/service.ts';
export { askDaemon } from './control.ts';

export const loadImporter = () => import('../ccswitch/index.ts');
