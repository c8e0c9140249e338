import type { GroupEvent, Message, Output } from '@gonggong/protocol';
import { type Entities, withEvents } from './entities.ts';

/** The stretch of a timeline, by `seq`, of which every message is held. An open end is infinite. */
export interface Span {
  from: number;
  to: number;
}

export interface GroupState {
  /** Every change up to this revision has been applied. -1 until the first page arrives. */
  rev: number;
  /** The latest revision that the server is known to have. Above `rev`, there is catching up to do. */
  head: number;
  /** Events that came before their turn. */
  early: GroupEvent[];
  entities: Entities;
  /** By thread id; the group's own timeline is ''. */
  spans: Record<string, Span | undefined>;
}

export type PageSide = 'older' | 'newer' | 'replace';

export type GroupInput =
  | { t: 'events'; events: GroupEvent[] }
  | { t: 'head'; rev: number }
  | { t: 'changes'; changes: Output<'GET /api/groups/:groupId/changes'> }
  | { t: 'page'; page: Output<'GET /api/groups/:groupId/timeline'>; thread: string; side: PageSide }
  /** Narrows a timeline to `span`, or closes it, and forgets what no timeline shows. */
  | { t: 'trim'; thread: string; span?: Span };

export const EMPTY_GROUP: GroupState = { rev: -1, head: -1, early: [], entities: {}, spans: {} };

/** More than this are fetched by catching up. */
const EARLY_MAX_EVENTS = 500;

const within = (span: Span | undefined, { seq }: Message) => !!span && seq >= span.from && seq <= span.to;

/** The messages held of one timeline, oldest first. There is no hole among them. */
export const messagesOf = ({ entities, spans }: Pick<GroupState, 'entities' | 'spans'>, thread = '') =>
  [...(entities.message?.values() ?? [])]
    .filter((message) => (message.threadId ?? '') === thread && within(spans[thread], message))
    .sort((a, b) => a.seq - b.seq);

/** Applies the events that continue from `rev` without a gap, and keeps the rest for later. */
function advance(state: GroupState, events: GroupEvent[] = []): GroupState {
  const due: GroupEvent[] = [];
  const early: GroupEvent[] = [];
  let { rev, head } = state;
  for (const event of [...state.early, ...events].sort((a, b) => a.rev - b.rev)) {
    head = Math.max(head, event.rev);
    if (rev >= 0 && event.rev === rev + 1) {
      due.push(event);
      rev++;
    } else if (event.rev > rev) early.push(event);
  }
  const entities = withEvents(state.entities, due);
  return { ...state, rev, head: Math.max(head, rev), early: early.slice(-EARLY_MAX_EVENTS), entities };
}

function addPage(state: GroupState, { page, thread, side }: Extract<GroupInput, { t: 'page' }>): GroupState {
  const held = side === 'replace' ? undefined : state.spans[thread];
  const from = page.hasOlder ? (page.items[0]?.seq ?? 0) : Number.NEGATIVE_INFINITY;
  const to = page.hasNewer ? (page.items.at(-1)?.seq ?? 0) : Number.POSITIVE_INFINITY;
  const span = {
    from: held && side === 'newer' ? held.from : from,
    to: held && side === 'older' ? held.to : to,
  };
  const messages = page.items.map(
    (message): GroupEvent => ({ t: 'message.new', groupId: message.groupId, rev: message.rev, message }),
  );
  return advance({
    ...state,
    // What changed while the page was on its way may have been forgotten since, so it is fetched again.
    rev: state.rev < 0 ? page.rev : Math.min(state.rev, page.rev),
    head: Math.max(state.head, page.rev),
    entities: withEvents(state.entities, [...messages, ...page.related]),
    spans: { ...state.spans, [thread]: span },
  });
}

function trim(state: GroupState, spans: GroupState['spans']): GroupState {
  const { message: messages = new Map<string, Message>(), run: runs } = state.entities;
  const shown = new Set<string | null>(Object.keys(spans).filter((thread) => spans[thread]));
  for (const message of messages.values())
    if (within(spans[message.threadId ?? ''], message)) shown.add(message.id);
  const goneRuns = new Set<string>();
  for (const run of runs?.values() ?? []) {
    if (run.end && !shown.has(run.messageId) && !shown.has(run.replyId)) goneRuns.add(run.id);
    else if (run.replyId) shown.add(run.replyId);
  }
  // Whatever names a run goes with it.
  const stays = (kind: string, id: string, entity: object) => {
    if (kind === 'message') return shown.has(id);
    return !goneRuns.has(kind === 'run' ? id : 'runId' in entity ? String(entity.runId) : '');
  };
  const entities = Object.entries<ReadonlyMap<string, object>>(state.entities).map(([kind, all]) => [
    kind,
    new Map([...all].filter(([id, entity]) => stays(kind, id, entity))),
  ]);
  return { ...state, spans, entities: Object.fromEntries(entities) };
}

/** Old state plus events equals freshly fetched state, in whatever order and however often they come. */
export function reduceGroup(state: GroupState, input: GroupInput): GroupState {
  switch (input.t) {
    case 'events':
      return advance(state, input.events);
    case 'head':
      return input.rev > state.head ? { ...state, head: input.rev } : state;
    case 'changes': {
      const { rev, reset, events } = input.changes;
      if (reset) return EMPTY_GROUP;
      return advance({
        ...state,
        rev: Math.max(state.rev, rev),
        entities: withEvents(state.entities, events),
      });
    }
    case 'page':
      return addPage(state, input);
    case 'trim':
      return trim(state, { ...state.spans, [input.thread]: input.span });
  }
}
