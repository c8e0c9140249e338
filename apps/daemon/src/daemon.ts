import { type FromDaemon, PROTOCOL_VERSION, Problem } from '@gonggong/protocol';
import { destination, pino } from 'pino';
import { createAgents } from './agents/index.ts';
import type { Feature, Platform } from './feature.ts';
import { Home } from './home/home.ts';
import { homeId, lockHome } from './home/lock.ts';
import { machineInfo, readBinding } from './link/binding.ts';
import { createDialer } from './link/dialer.ts';
import { Link } from './link/link.ts';
import { route } from './link/route.ts';
import { Secrets } from './link/secrets.ts';
import { Spool } from './link/spool.ts';
import { mcp } from './mcp/index.ts';
import { questions } from './mcp/questions.ts';
import { permissions } from './permissions/index.ts';
import { Processes } from './processes/processes.ts';
import { sessions } from './sessions/index.ts';
import { afterSnapshot, workspaces } from './workspaces/index.ts';

export interface DaemonConfig {
  homeDir: string;
  env: NodeJS.ProcessEnv;
  version: string;
  logLevel?: string;
}

export interface RunningDaemon {
  /** Resolves at the first `welcome`. */
  connected: Promise<void>;
  /** Resolves if the server refuses this daemon for good. */
  refused: Promise<Problem>;
  close(): Promise<void>;
}

/** The daemon's composition root. */
export async function startDaemon({
  homeDir,
  env,
  version,
  logLevel = 'warn',
}: DaemonConfig): Promise<RunningDaemon> {
  const home = new Home(homeDir);
  const binding = await readBinding(home);
  if (!binding)
    throw new Problem('unauthorized', 'This machine is not bound. Run: gonggong connect <server-url> <code>');
  const unlock = await lockHome(home);
  const log = pino({ level: logLevel }, destination(2));
  const processes = new Processes(homeId(home));
  await processes.reap();

  const secrets = new Secrets();
  secrets.add(binding.token);
  secrets.addFromEnvironment(env);
  const dialer = createDialer(binding, (json) => secrets.maskJson(json));
  const hello = (): FromDaemon<'hello'> => ({
    t: 'hello',
    protocol: PROTOCOL_VERSION,
    token: binding.token,
    version,
    machine: machineInfo(),
    agents: agents.known(),
    runs: spool.runIds(),
  });
  const link = new Link(dialer, hello, log, secrets);
  const spool = new Spool(home.folder('spool'), (json) => link.sendText(json), log);
  const platform: Platform = { home, log, dialer, link, spool, processes, secrets, env, version };

  const agents = await createAgents(platform);
  const gate = permissions(platform);
  const authorize = afterSnapshot(gate.authorize);
  const folders = await workspaces(platform);
  const features: Feature[] = [
    {
      commands: { 'run.ack': ({ runId, seq }) => spool.acknowledge(runId, seq) },
      requests: { ping: async () => ({ now: Date.now() }) },
    },
    agents,
    questions(),
    folders,
    gate,
  ];
  features.push(mcp(platform, features));
  features.push(sessions({ ...platform, authorize }, agents, features));

  await spool.endInterrupted(async (runId, send) => {
    for (const feature of features) await feature.recoverTurn?.(runId, send);
  });

  link.on('up', () => spool.resend());
  link.on('message', (message) => route(message, features, platform));
  link.open();
  return {
    connected: new Promise((resolve) => link.once('up', resolve)),
    refused: new Promise((resolve) => link.once('refused', resolve)),
    async close() {
      for (const feature of features.toReversed()) await feature.close?.();
      link.close();
      await processes.reap();
      unlock();
    },
  };
}
