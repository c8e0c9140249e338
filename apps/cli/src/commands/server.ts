import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { interrupted, version } from '../program.ts';
import { loadDaemon, runDaemon } from './machine.ts';

interface ServerFlags {
  port: number;
  host: string;
  data: string;
  publicUrl?: string;
}

function parsePort(value: string) {
  if (!/^\s*\d+\s*$/.test(value) || Number(value) > 65_535)
    throw new InvalidArgumentError('Give a port from 0 to 65535.');
  return Number(value);
}

function parseOrigin(value: string) {
  const url = URL.parse(value.trim());
  if (!url?.origin.startsWith('http') || url.pathname !== '/') {
    throw new InvalidArgumentError('Give an http or https URL with no path.');
  }
  return url.origin;
}

/** Each flag is also `GONGGONG_<FLAG>`. */
export function flag(spec: string, description: string) {
  const option = new Option(spec, description);
  return option.env(`GONGGONG_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

export const dataFlag = () =>
  flag('--data <dir>', "the server's data folder").default(join(homedir(), '.gonggong-server'));

const withServerFlags = (command: Command) =>
  command
    .addOption(flag('--port <n>', 'the port to listen on').argParser(parsePort).default(7420))
    .addOption(flag('--host <address>', 'the address to listen on').default('127.0.0.1'))
    .addOption(dataFlag())
    .addOption(flag('--public-url <url>', 'the address that people and machines use').argParser(parseOrigin));

async function startServer({ data, ...flags }: ServerFlags) {
  const built = (name: string) => [join(import.meta.dirname, name)].find((path) => existsSync(path));
  const server = await (await import('@gonggong/server')).startServer({
    ...flags,
    dataDir: resolve(data),
    adminPassword: process.env.GONGGONG_ADMIN_PASSWORD,
    logLevel: process.env.GONGGONG_LOG_LEVEL,
    webDir: built('web'),
    daemonFile: built('gonggong-daemon.mjs'),
    version,
  });
  console.log(`Gonggong Space is listening on ${server.url}`);
  if (server.setupUrl) console.log(`Open this link to create the first admin: ${server.setupUrl}`);
  return server;
}

export function serverCommands(program: Command) {
  withServerFlags(program.command('up'))
    .description("run the server, and this machine's daemon bound to the first admin")
    .action(async (flags: ServerFlags) => {
      const stopped = interrupted();
      const server = await startServer(flags);
      try {
        const { bindMachine, defaultHomeDir, Home } = await loadDaemon();
        const code = await Promise.race([server.codeForFirstAdmin(), stopped]);
        if (!code) return;
        await bindMachine(new Home(defaultHomeDir()), server.url, code);
        await runDaemon(defaultHomeDir(), stopped);
      } finally {
        await server.close();
      }
    });

  withServerFlags(program.command('server'))
    .description('run the server alone')
    .action(async (flags: ServerFlags) => {
      const stopped = interrupted();
      const server = await startServer(flags);
      await stopped;
      await server.close();
    });
}
