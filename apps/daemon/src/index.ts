export { ADAPTERS, Installer } from './agents/installer.ts';
export { type DaemonConfig, type RunningDaemon, startDaemon } from './daemon.ts';
export { defaultHomeDir, Home } from './home/home.ts';
export { bindMachine, readBinding } from './link/binding.ts';
