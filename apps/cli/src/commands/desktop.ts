import type { Command } from 'commander';
import { examples, oneOf } from '../program.ts';
import { type Launch, loadDaemon } from './daemon.ts';

interface DesktopFlags {
  pin?: string;
  insecureHttp?: true;
  hidden?: true;
  browser?: true;
  startAtLogin?: string;
  uninstall?: true;
}

export function desktopCommand(program: Command, { ownFile }: Launch) {
  program
    .command('desktop')
    .description('open the chat in a window of its own, with a tray menu and notifications')
    .argument('[server-url]', 'needed once, unless this machine is bound')
    .option('--pin <sha256>', "trust the server's own CA, which has this fingerprint")
    .option('--insecure-http', 'allow plain HTTP to another machine')
    .option('--hidden', 'start in the tray')
    .option('--browser', "use the installed browser's window")
    .option('--start-at-login <on|off>', 'also in the tray menu', oneOf('on', 'off'))
    .option('--uninstall', 'remove the launcher entry and the start at login')
    .addHelpText('after', examples({ 'The first time': 'desktop https://chat.example.com' }))
    .action(async (url: string | undefined, { startAtLogin, uninstall, ...flags }: DesktopFlags) => {
      const home = (await loadDaemon()).openHome();
      const { removeEntries, runDesktop } = await import('@gonggong/desktop');
      if (uninstall) {
        await removeEntries(home, ownFile);
        return console.log('The launcher entry and the start at login are removed.');
      }
      await runDesktop(home, {
        ...flags,
        url,
        ownFile,
        startAtLogin: startAtLogin ? startAtLogin === 'on' : undefined,
      });
      process.exit();
    });
}
