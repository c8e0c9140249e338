import { type FilePatch, type FromDaemon, messageOf } from '@gonggong/protocol';
import type { Outgoing } from '../link/spool.ts';
import type { Turn } from '../sessions/turn.ts';
import { allPatches, compare, DIFF_MAX_FILES, onePatch, showsImages, totalsOf } from './diff.ts';
import type { Folder } from './folder.ts';
import type { TurnRecord, TurnRecords } from './turn-records.ts';

/** This much of a turn's patches goes to the server; the rest is read from the machine when it is opened. */
const TURN_PATCHES_MAX_BYTES = 16 * 1024 * 1024;
const TURN_MAX_IMAGES = 50;
const BATCH_CHARS = 512 * 1024;
/** Starting git takes the daemon a few milliseconds, which the agent's first words should not wait for. */
const HEAD_START_MS = 30;
const TOUCH_EVERY_MS = 5000;
/** These write only through tool calls that the daemon judges. Any other agent may write unannounced, at any tier. */
const JUDGED_AGENTS = ['claude', 'codex', 'demo'];

type Send = (message: Outgoing) => void;

/** Sends the difference between two snapshots as the run's numbered messages. */
async function sendChanges(folder: Folder, before: string, after: string, send: Send) {
  const repositories = await folder.shadow.open();
  const changes = await compare(repositories, before, after);
  if (changes.length === 0) return;
  const totals = totalsOf(changes);
  const texts = await allPatches(repositories, before, after, changes, TURN_PATCHES_MAX_BYTES);
  let budget = TURN_PATCHES_MAX_BYTES;
  let images = 0;
  let files: FromDaemon<'run.changes'>['files'] = [];
  let offset = 0;
  let batched = 0;
  const flush = () => {
    send({ t: 'run.changes', offset, files, totals });
    offset += files.length;
    files = [];
    batched = 0;
  };
  for (const [position, change] of changes.slice(0, DIFF_MAX_FILES).entries()) {
    let patch: FilePatch | undefined = texts[position];
    if (showsImages(change.file))
      patch = images++ < TURN_MAX_IMAGES && budget > 0 ? await onePatch(repositories, change) : undefined;
    const size = Buffer.byteLength(JSON.stringify([change.file, patch]));
    if (showsImages(change.file)) budget -= size;
    if (batched > 0 && batched + size > BATCH_CHARS) flush();
    files.push({ file: change.file, patch });
    batched += size;
  }
  flush();
}

/**
 * Follows one turn in its folder. For an agent that asks before it writes, the first snapshot is taken
 * beside the turn, not ahead of it: its first write waits for it, and a file that changes sooner
 * is recognised by its time and compared with the snapshot before.
 */
export class TurnChanges {
  private readonly record: TurnRecord;
  private readonly isJudged: boolean;
  private before?: Promise<string>;
  private agentWaits = false;
  private timer?: NodeJS.Timeout;
  private touching?: NodeJS.Timeout;

  constructor(
    private readonly turn: Turn,
    private readonly folder: Folder,
    private readonly records: TurnRecords,
  ) {
    this.record = { seat: turn.seat, folder: folder.path, startedAt: 0, unsure: [] };
    this.isJudged = JUDGED_AGENTS.includes(turn.start.bot.agent);
  }

  async begin() {
    const { turn, folder } = this;
    turn.beforeWrite = async () => {
      if (turn.policy.tier === 'read-only' || turn.signal.aborted) return;
      this.agentWaits = true;
      await this.snapshot().catch(() => {});
    };
    if (turn.policy.tier === 'read-only' && this.isJudged) return;
    if (!this.isJudged || !folder.snapshots.warm || folder.hasty)
      return void (await this.snapshot().catch(() => {}));
    this.markStart();
    this.timer = setTimeout(() => this.snapshot().catch(() => {}), HEAD_START_MS);
  }

  /** Takes the folder as it is now for the turn's start. */
  async beginAgain() {
    clearTimeout(this.timer);
    await this.before?.catch(() => {});
    clearInterval(this.touching);
    this.before = undefined;
    this.record.startedAt = 0;
    await this.snapshot().catch(() => {});
  }

  /** Returns whether the folder may have changed. */
  async finish(): Promise<boolean> {
    const { turn, folder, record, records } = this;
    const { runId } = turn.start;
    clearTimeout(this.timer);
    try {
      const acted = turn.transcript.usedTools || this.agentWaits || record.unsure.length > 0;
      if (record.startedAt === 0 || (this.isJudged && !acted)) return false;
      const before = await this.snapshot();
      const { tree } = await folder.snapshots.take();
      if (tree === before) return true;
      record.after = tree;
      records.save(runId, record);
      await sendChanges(folder, before, tree, (message) => turn.send(message));
      return true;
    } catch (error) {
      turn.transcript.notice('changes_unknown', messageOf(error));
      return true;
    } finally {
      clearInterval(this.touching);
      this.touching = undefined;
      if (!record.after) records.delete(runId);
    }
  }

  private markStart() {
    const { runId } = this.turn.start;
    this.record.startedAt = this.records.begin(runId, this.record);
    this.touching = setInterval(() => this.records.touch(runId), TOUCH_EVERY_MS).unref();
  }

  private snapshot(): Promise<string> {
    const { folder, record } = this;
    const begun = record.startedAt > 0;
    if (!begun) this.markStart();
    // File times move in ticks. Within the turn's first tick, a write is the agent's only if it did not ask.
    const tooLate = (at: number) => at > record.startedAt || (at === record.startedAt && !this.agentWaits);
    this.before ??= folder.snapshots
      .take({ opening: true, tooLate: begun ? tooLate : undefined })
      .then(({ tree, skipped }) => {
        Object.assign(record, { before: tree, unsure: skipped });
        if (skipped.length > 0) folder.hasty = true;
        if (this.touching) this.records.save(this.turn.start.runId, record);
        return tree;
      });
    return this.before;
  }
}

/** Completes a turn that a crash cut short. What changed well after the daemon's last sign of life is not the turn's. */
export async function recoverChanges(
  runId: string,
  records: TurnRecords,
  folderAt: (path: string) => Folder,
  send: Send,
) {
  const found = await records.read(runId);
  if (!found) return;
  const { aliveAt, ...record } = found;
  const folder = folderAt(record.folder);
  if (!record.before) {
    const { tree, skipped } = await folder.snapshots.take({ tooLate: (at) => at >= aliveAt });
    Object.assign(record, { before: tree, unsure: skipped, startedAt: aliveAt });
  }
  record.after ??= (await folder.snapshots.take({ tooLate: (at) => at > aliveAt + 2 * TOUCH_EVERY_MS })).tree;
  records.save(runId, record);
  await sendChanges(folder, record.before ?? record.after, record.after, send);
}
