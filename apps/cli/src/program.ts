import { Command, InvalidArgumentError } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };

export const { version } = manifest;

const oneLine = (error: unknown) =>
  (error instanceof Error ? error.message : String(error)).trim().replace(/\s*\n\s*/g, ' ');

export const complain = (error: unknown) =>
  console.error(process.env.GONGGONG_DEBUG ? error : `gonggong: ${oneLine(error)}`);

/** Runs the command line. A failure prints one line that names its cause, and exits with 1. */
export async function runProgram(...commandSets: ((program: Command) => void)[]) {
  const program = new Command('gonggong')
    .description('Team chat where @mentioned Bots are coding agents on your own machines')
    .version(version)
    .configureOutput({
      outputError: (text, write) => write(`gonggong: ${oneLine(text).replace(/^error: /, '')}\n`),
    });
  for (const addCommands of commandSets) addCommands(program);
  // A reader such as `head` may leave early.
  process.stdout.on('error', () => process.stdout.destroy());
  try {
    const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
    if (major * 100 + minor < 2019)
      throw new Error(`this is Node ${process.versions.node}; get 20.19 or later from https://nodejs.org`);
    await program.parseAsync();
  } catch (error) {
    complain(error);
    process.exit(1);
  }
}

/** Parses a choice, in any letter case. */
export const oneOf =
  (...choices: string[]) =>
  (typed: string) => {
    const choice = typed.normalize('NFKC').trim().toLowerCase();
    if (!choices.includes(choice)) throw new InvalidArgumentError(`Choose from: ${choices.join(', ')}.`);
    return choice;
  };

/** Help text that shows each command line under what it is for. */
export const examples = (cases: Record<string, string>) =>
  `\nExamples:\n${Object.entries(cases)
    .map(([purpose, line]) => `  # ${purpose}\n  gonggong ${line}`)
    .join('\n\n')}`;

const REPEAT_GRACE_MS = 1000;

/**
 * Resolves when the user or the system asks this process to end. Asking again ends it at once, but
 * not within a second: under npm, one Ctrl-C arrives twice.
 */
export const interrupted = () =>
  new Promise<undefined>((resolve) => {
    let askedAt: number | undefined;
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.on(signal, () => {
        askedAt ??= Date.now();
        if (Date.now() - askedAt > REPEAT_GRACE_MS) process.exit(1);
        resolve(undefined);
      });
    }
  });
