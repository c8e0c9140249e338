import type { Home } from '@gonggong/daemon';
import type { Command } from 'commander';
import { complain, examples, interrupted } from '../program.ts';
import { type Launch, loadDaemon, runDaemon, stopDaemon } from './daemon.ts';

export interface ConnectFlags {
  pin?: string;
  insecureHttp?: true;
  force?: true;
  run?: true;
}

export const withConnectInput = (command: Command) =>
  command
    .argument('<server-url>')
    .argument('<code>', 'from Machines in the web app')
    .option('--pin <sha256>', "trust the server's own CA, which has this fingerprint")
    .option('--insecure-http', 'allow plain HTTP to another machine')
    .option('--force', 'leave the server that this machine is bound to');

/** Every refusal comes before the code is spent. */
export async function bind(home: Home, serverUrl: string, code: string, flags: ConnectFlags) {
  const { bindMachine, isDaemonRunning, pinnedAuthority, readBinding, serverOrigin } = await loadDaemon();
  const url = serverOrigin(serverUrl);
  const bound = flags.force ? undefined : await readBinding(home);
  const ca = flags.pin ? await pinnedAuthority(url, flags.pin) : bound?.url === url ? bound.ca : undefined;
  if (bound && bound.url !== url && !(ca && ca === bound.ca)) {
    throw new Error(
      `This machine is bound to ${bound.url}. Add --force to leave it, or set GONGGONG_HOME to another folder to serve both`,
    );
  }
  if (flags.run && (await isDaemonRunning(home)))
    throw new Error(`Another daemon is running on ${home.dir}; end it with: gonggong stop`);
  const { owner } = await bindMachine(home, { url, ca, insecureHttp: flags.insecureHttp }, code);
  console.log(`This machine is bound to ${owner}.`);
}

export function connectCommands(program: Command, launch: Launch) {
  withConnectInput(program.command('connect'))
    .description('bind this machine to your account on a server')
    .option('--run', 'go on as the daemon')
    .addHelpText(
      'after',
      examples({ 'Bind, then run': 'connect https://chat.example.com K7QM-2XWD-9RTA --run' }),
    )
    .action(async (serverUrl: string, code: string, flags: ConnectFlags) => {
      const home = (await loadDaemon()).openHome();
      await bind(home, serverUrl, code, flags);
      if (flags.run) await runDaemon(home, interrupted(), launch);
      else console.log('Start it with "gonggong daemon", or at every login with "gonggong service install".');
    });

  program
    .command('disconnect')
    .description('leave the server; workspaces and providers stay, and binding again restores the Bots')
    .action(async () => {
      const { createDialer, forgetBinding, openHome, readBinding, uninstallService } = await loadDaemon();
      const home = openHome();
      const binding = await readBinding(home);
      if (!binding) return console.log('This machine is not bound.');
      await uninstallService(home, { stop: true });
      await stopDaemon(home);
      await createDialer(binding)
        .api('POST /api/daemon/unbind')
        .catch((error) => {
          if (error.code !== 'unauthorized')
            complain(`${error.message}. Revoke this machine in the web app too`);
        });
      await forgetBinding(home);
      console.log(`This machine has left ${binding.url}.`);
    });
}
