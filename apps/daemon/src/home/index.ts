export * from '../link/binding.ts';
export { defaultHomeDir, Home, openHome } from './home.ts';
export { installDaemon, shellWord } from './launcher.ts';
export { isDaemonRunning } from './lock.ts';
