import { AgentType, Name, NamedMirror } from '@gonggong/protocol';
import { z } from 'zod';
import type { Home } from './home.ts';

const FILE = 'config.json';

const Mirror = z.strictObject({
  node: z.url({ protocol: /^https?$/ }).optional(),
  npm: z.url({ protocol: /^https?$/ }).optional(),
});

const DeclaredAgent = z.strictObject({
  label: Name.optional(),
  /** A line for the system's shell. */
  command: z.string().trim().min(1),
  env: z.record(z.string(), z.coerce.string()).optional(),
});

/** Strict, so that a misspelt key is named and not ignored. */
const Config = z.strictObject({
  agents: z.record(AgentType, DeclaredAgent).optional(),
  mirror: z.union([NamedMirror, Mirror]).optional(),
  autoUpgrade: z.boolean().optional(),
});
export type Config = z.infer<typeof Config>;

export const readConfig = async (home: Pick<Home, 'read'>): Promise<Config> =>
  (await home.read(FILE, Config)) ?? {};

export const changeConfig = async (home: Home, changes: Config) =>
  home.write(FILE, { ...(await readConfig(home)), ...changes });

const MIRRORS: Record<NamedMirror, z.infer<typeof Mirror>> = {
  official: {},
  npmmirror: { node: 'https://mirror.example.com/mirrors/node', npm: 'https://registry.mirror.example.com' },
};

/** Without `npm`, the registry is whatever the machine's npm is set to. */
export function sourcesOf({ mirror = 'official' }: Config) {
  const { node = 'https://nodejs.org/dist', npm } = typeof mirror === 'string' ? MIRRORS[mirror] : mirror;
  return { node: node.replace(/\/+$/, ''), npm };
}
