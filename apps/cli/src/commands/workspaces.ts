import type { Command } from 'commander';

interface Options {
  json?: true;
  clean?: true;
  delete?: string;
  force?: true;
}

const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;

export function workspaceCommands(program: Command) {
  program
    .command('workspaces')
    .description("list the folders that this machine's Bots work in, and clean up")
    .option('--json', 'print the list as JSON')
    .option('--clean', 'delete those that no Bot uses and that hold no unsaved work')
    .option('--delete <name>', 'delete one')
    .option('--force', 'with --delete: even if it is in use or holds unsaved work')
    .action(async (options: Options) => {
      const { defaultHomeDir, deleteWorkspace, Home, listWorkspaces } = await import('@gonggong/daemon');
      const home = new Home(defaultHomeDir());
      const all = await listWorkspaces(home, process.env);
      const doomed = all.filter(({ name, path, inUse, unsaved }) =>
        options.delete
          ? [name, path].includes(options.delete.trim())
          : options.clean && !inUse && unsaved.length === 0,
      );
      if (options.delete && doomed.length === 0)
        throw new Error(`There is no workspace named ${options.delete}`);
      for (const workspace of doomed) {
        await deleteWorkspace(home, workspace, options.force);
        if (!options.json) console.log(`Deleted ${workspace.name}, freeing ${megabytes(workspace.bytes)}.`);
      }
      const kept = all.filter((workspace) => !doomed.includes(workspace));
      if (options.json) return console.log(JSON.stringify(kept, null, 2));
      if (kept.length === 0) console.log('This machine has no workspaces.');
      for (const { label, url, path, bytes, inUse, unsaved } of kept) {
        console.log(`${label}${url ? ` (${url})` : ''}\n  ${path}`);
        console.log(`  ${[megabytes(bytes), inUse ? 'in use' : 'not in use', ...unsaved].join(', ')}`);
      }
    });
}
