import { messageOf, type RunResult } from '@gonggong/protocol';
import type { AgentProfile } from '../agents/profile.ts';
import type { Feature, Platform } from '../feature.ts';
import { Session, type SessionParts } from './session.ts';
import { Turn, TurnFailure } from './turn.ts';

const ADAPTER_IDLE_MS = 10 * 60_000;

interface Seat {
  /** Resolves when the turns accepted so far are over. */
  queue: Promise<void>;
  session?: Session;
  launchedWith?: string;
  idle?: NodeJS.Timeout;
}

const resultOf = (error: unknown): RunResult => ({
  reason: error instanceof TurnFailure ? error.reason : 'agent_crashed',
  detail: messageOf(error) || undefined,
  prompted: false,
});

/** Runs turns: one at a time for each seat, each ending with exactly one `run.done`. */
export function sessions(
  parts: SessionParts & Pick<Platform, 'spool' | 'secrets'>,
  profiles: Map<string, AgentProfile>,
  features: Feature[],
): Feature {
  const seats = new Map<string, Seat>();
  const turns = new Map<string, Turn>();

  async function sessionFor(seat: Seat, { start, launch }: Turn) {
    const profile = profiles.get(start.bot.agent);
    if (!profile)
      throw new TurnFailure('agent_unavailable', `This machine has no agent named ${start.bot.agent}.`);
    const launchedWith = JSON.stringify([launch, start.session.epoch]);
    if (seat.session?.alive && seat.launchedWith === launchedWith) return seat.session;
    await seat.session?.close();
    seat.launchedWith = launchedWith;
    seat.session = new Session(profile, parts);
    return seat.session;
  }

  async function work(seat: Seat, turn: Turn) {
    for (const feature of features) {
      turn.signal.throwIfAborted();
      await feature.prepareTurn?.(turn);
    }
    const session = await sessionFor(seat, turn);
    turn.signal.throwIfAborted();
    return session.run(turn);
  }

  async function execute(seat: Seat, turn: Turn) {
    clearTimeout(seat.idle);
    const result = await work(seat, turn).catch(resultOf);
    turn.abort(new TurnFailure(result.reason));
    for (const feature of features.toReversed()) {
      try {
        await feature.finishTurn?.(turn, result);
      } catch (err) {
        parts.log.error({ err }, 'Cannot finish a turn properly');
      }
    }
    turn.transcript.endText();
    turn.send({ t: 'run.done', ...result });
    turns.delete(turn.start.runId);
    seat.idle = setTimeout(() => seat.session?.close(), ADAPTER_IDLE_MS).unref();
  }

  return {
    commands: {
      'run.start'(start) {
        const spool = parts.spool.accept(start.runId);
        if (!spool) return;
        const turn = new Turn(start, spool, parts.secrets);
        const seat = seats.get(turn.seat) ?? { queue: Promise.resolve() };
        seats.set(turn.seat, seat);
        turns.set(start.runId, turn);
        seat.queue = seat.queue.then(() => execute(seat, turn));
      },
      'run.cancel'({ runId }) {
        turns.get(runId)?.abort(new TurnFailure('stopped'));
        // A stop can overtake its start. Accepting the run here makes the start a repeat.
        parts.spool.accept(runId)?.send({ t: 'run.done', reason: 'stopped', prompted: false });
      },
    },
    async close() {
      for (const turn of turns.values()) turn.abort(new TurnFailure('daemon_restarted'));
      await Promise.all([...seats.values()].flatMap((seat) => [seat.session?.close(), seat.queue]));
    },
  };
}
