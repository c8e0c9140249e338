import { z } from 'zod';
import { CommandApproval, Tier } from './common.ts';

export const FileDiff = z.object({ path: z.string(), oldText: z.string().nullable(), newText: z.string() });
export type FileDiff = z.infer<typeof FileDiff>;

/** Something that an agent wants to do, in terms that are the same for every agent. */
export const Action = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('read'),
    /** A folder stands for everything in it. */
    paths: z.array(z.string()),
    /** Only the names of files are read. */
    namesOnly: z.boolean().optional(),
    /** A search by ripgrep, which skips what git ignores unless one of these globs names it. */
    searchGlobs: z.array(z.string()).optional(),
  }),
  z.object({ kind: z.literal('edit'), paths: z.array(z.string()), diffs: z.array(FileDiff) }),
  z.object({
    kind: z.literal('command'),
    command: z.string(),
    cwd: z.string().optional(),
    env: z.record(z.string(), z.string()).optional(),
  }),
  z.object({ kind: z.literal('fetch'), url: z.string() }),
  z.object({ kind: z.literal('mcp'), server: z.string(), tool: z.string(), input: z.string() }),
  /** Showing the group a port of this machine that the Bot's own processes do not hold. */
  z.object({ kind: z.literal('port'), port: z.number().int() }),
  z.object({ kind: z.literal('other'), title: z.string(), input: z.string() }),
]);
export type Action = z.infer<typeof Action>;

/** Why an action needs approval, or is refused. */
export const PolicyReason = z.enum([
  'tier',
  'every_command',
  'not_allowlisted',
  'shell_syntax',
  'unsafe_flag',
  'outside_workspace',
  'private_file',
  'runs_code',
  'daemon_files',
  'network',
  'other_tool',
  'foreign_port',
  'too_large',
]);
export type PolicyReason = z.infer<typeof PolicyReason>;

export const Policy = z.object({
  tier: Tier,
  commandApproval: CommandApproval,
  /** Command prefixes that run unasked, matched on whole words. */
  allowlist: z.array(z.string()),
});
export type Policy = z.infer<typeof Policy>;
