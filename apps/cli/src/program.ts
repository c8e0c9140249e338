import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };

export const { version } = manifest;

/** Runs the command line. A failure prints one line that names its cause, and exits with 1. */
export async function runProgram(...commandSets: ((program: Command) => void)[]) {
  const program = new Command('gonggong')
    .description('Team chat where @mentioned Bots are coding agents on your own machines')
    .version(version);
  for (const addCommands of commandSets) addCommands(program);
  try {
    await program.parseAsync();
  } catch (error) {
    console.error(
      process.env.GONGGONG_DEBUG ? error : `gonggong: ${error instanceof Error ? error.message : error}`,
    );
    process.exit(1);
  }
}

/** Resolves when the user or the system asks this process to end. A second signal ends it at once. */
export const interrupted = () =>
  new Promise<undefined>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => resolve(undefined));
  });
