import { join } from 'node:path';
import { type Checkpoint, messageOf, Problem, toRequest } from '@gonggong/protocol';
import type { Feature, Platform } from '../feature.ts';
import type { Authorize } from '../permissions/index.ts';
import { seatOf } from '../seat.ts';
import { noteBlock } from '../sessions/prompt.ts';
import { type Turn, TurnFailure } from '../sessions/turn.ts';
import type { Folder } from '../workspaces/folder.ts';
import type { Workspaces } from '../workspaces/index.ts';
import { fetchBranch } from '../workspaces/remote.ts';
import { resolveRef } from '../workspaces/shadow.ts';
import { describeWork, packWork } from './pack.ts';
import { transfer } from './transfer.ts';
import { adopt, unpackWork } from './unpack.ts';

/** Packs a seat's work for the server, and puts another Bot's in place before a turn. It comes after the policy's feature. */
export function checkpoints(
  parts: Pick<Platform, 'home' | 'processes' | 'env' | 'dialer' | 'secrets'>,
  { authorize, workspaces }: { authorize: Authorize; workspaces: Workspaces },
): Feature {
  const { dialer } = parts;

  /** Only the group's accepted address is contacted, and from our repository: the workspace's settings have no say. */
  async function fetch({ start, signal }: Turn, folder: Folder, branch: string) {
    const url = start.workspace?.repo?.url;
    if (!url) return;
    const repositories = await folder.shadow.open();
    await fetchBranch(parts, { url, branch }, join(folder.shadow.dir, 'raw'), signal);
    const tip = await resolveRef(repositories.raw, 'FETCH_HEAD');
    if (!tip) return;
    await adopt(repositories, tip);
    // Otherwise the remote's new commits would count as this Bot's unmerged work.
    if (!start.workspace?.folder)
      await repositories.user(['update-ref', `refs/remotes/origin/${branch}`, tip]);
  }

  async function receive(turn: Turn, folder: Folder, checkpoint: Checkpoint) {
    const { signal, start } = turn;
    const request = toRequest('GET /api/daemon/runs/:runId/checkpoint', { runId: start.runId });
    const branch = await unpackWork(folder, checkpoint, await transfer(dialer, request, { signal }), {
      fetch: (name) => fetch(turn, folder, name),
      // They are judged as the Bot's own edits would be, so its tier and its protected files hold.
      async permit(paths) {
        const files = (paths.length > 0 ? paths : ['.']).map((path) => join(folder.path, path));
        const permission = await authorize(turn, { kind: 'edit', paths: files, diffs: [] });
        signal.throwIfAborted();
        if (!permission.allowed)
          throw new Problem('forbidden', 'Nothing was changed. This Bot may not write those files');
      },
    });
    turn.send({ t: 'run.continued', branch });
    if (branch)
      turn.extraPrompt.push(noteBlock(`Your workspace is now on the branch ${JSON.stringify(branch)}.`));
  }

  return {
    async prepareTurn(turn) {
      const { checkpoint } = turn.start;
      if (!checkpoint) return;
      await workspaces
        .rearrange(turn, (folder) => receive(turn, folder, checkpoint))
        .catch((error) => {
          turn.signal.throwIfAborted();
          throw new TurnFailure('workspace_error', messageOf(error));
        });
    },
    requests: {
      async 'workspace.checkpoint'({ checkpointId, known, ...seat }) {
        const { folder, baseBranch } = await workspaces.lent(seatOf(seat));
        const work = await describeWork(folder, baseBranch);
        if (work.commit === known) return work;
        const request = toRequest('PUT /api/daemon/checkpoints/:checkpointId', { checkpointId }, true);
        await transfer(dialer, request, { body: await packWork(folder, work, parts.secrets) });
        return work;
      },
    },
  };
}
