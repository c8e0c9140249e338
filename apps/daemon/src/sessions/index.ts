import { clip, messageOf, type RunResult } from '@gonggong/protocol';
import type { Agents } from '../agents/index.ts';
import type { Feature, Platform } from '../feature.ts';
import type { Authorize } from '../permissions/index.ts';
import { seatOf } from '../seat.ts';
import { Appends } from './appends.ts';
import { seatSessions } from './seat-sessions.ts';
import { Turn, TurnFailure } from './turn.ts';

const DETAIL_MAX_CHARS = 4000;

export type SessionParts = Pick<Platform, 'home' | 'processes' | 'dialer' | 'log' | 'spool' | 'secrets'> & {
  authorize: Authorize;
};

const DISK_FULL = /\b(ENOSPC|EDQUOT|EFBIG)\b|No space left on device|File too large/;

function resultOf(error: unknown): RunResult {
  const detail = messageOf(error) || undefined;
  if (detail && DISK_FULL.test(detail)) {
    return {
      reason: 'workspace_error',
      detail: `This machine's disk is full; free some space and retry. ${detail}`,
      prompted: false,
    };
  }
  return { reason: error instanceof TurnFailure ? error.reason : 'agent_crashed', detail, prompted: false };
}

/** Runs turns: one at a time for each seat, each ending with exactly one `run.done`. */
export function sessions(parts: SessionParts, agents: Agents, features: Feature[]): Feature {
  const seats = seatSessions(parts, agents, features);
  const turns = new Map<string, { turn: Turn; appends: Appends }>();
  let preparers: Feature[] | undefined;

  async function work(turn: Turn, appends: Appends) {
    preparers ??= features.filter((feature) => feature.prepareTurn);
    for (const feature of preparers) {
      turn.signal.throwIfAborted();
      await feature.prepareTurn?.(turn);
    }
    const { group, bot, session: wanted } = turn.start;
    const seating = {
      seat: turn.seat,
      groupId: group.id,
      botId: bot.id,
      agent: bot.agent,
      session: wanted,
      launch: turn.launch,
    };
    const { session, Exchange } = await seats.sessionFor(seating);
    turn.signal.throwIfAborted();
    const elicit = features.find((feature) => feature.elicit)?.elicit;
    return new Exchange(turn, session, appends, { ...parts, elicit }).run();
  }

  async function execute(turn: Turn, appends: Appends) {
    const result = await work(turn, appends).catch(resultOf);
    turn.abort(new TurnFailure(result.reason));
    for (const feature of features.toReversed()) {
      try {
        await feature.finishTurn?.(turn, result);
      } catch (err) {
        parts.log.error({ err }, 'Cannot finish a turn properly');
      }
    }
    turn.transcript.endText();
    turn.send({ t: 'run.done', ...result, detail: result.detail && clip(result.detail, DETAIL_MAX_CHARS) });
    turns.delete(turn.start.runId);
    const agent = agents.known().find(({ agent }) => agent === turn.start.bot.agent);
    if (agent?.state !== 'ready' || agent.login === 'missing' || result.reason === 'login_required')
      void agents.announce();
  }

  return {
    commands: {
      'run.start'(start) {
        const spool = parts.spool.accept(start.runId);
        if (!spool) return;
        const turn = new Turn(start, spool, parts.secrets);
        const appends = new Appends(turn);
        turns.set(start.runId, { turn, appends });
        seats.enqueue(turn.seat, () => execute(turn, appends));
      },
      'run.cancel'({ runId }) {
        turns.get(runId)?.turn.abort(new TurnFailure('stopped'));
        // A stop can overtake its start. Accepting the run here makes the start a repeat.
        parts.spool.accept(runId)?.send({ t: 'run.done', reason: 'stopped', prompted: false });
      },
      'run.append': (append) => turns.get(append.runId)?.appends.add(append),
      'workspace.release': (command) => seats.release(seatOf(command)),
      'seat.warm': seats.warm,
    },
    close() {
      for (const { turn } of turns.values()) turn.abort(new TurnFailure('daemon_restarted'));
      return seats.close();
    },
  };
}
