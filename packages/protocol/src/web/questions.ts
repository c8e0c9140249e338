import * as z from 'zod';
import { Count, Id, Time } from '../common.ts';
import { QUESTIONS_PER_CARD } from '../limits.ts';
import { Answer, CardQuestion } from '../questions.ts';
import { type Endpoints, groupEvent, list } from './endpoint.ts';
import { OnRun } from './runs.ts';

export const QuestionCard = z.object({
  id: Id,
  runId: Id,
  groupId: Id,
  botId: Id,
  rev: Count,
  questions: z.array(CardQuestion),
  /** `expired`: the agent no longer waits, and an answer starts a new turn. `void`: the run was stopped. */
  status: z.enum(['pending', 'answered', 'expired', 'void']),
  answers: z.array(Answer).nullable(),
  answeredBy: Id.nullable(),
  /** The run that a late answer started. */
  lateRunId: Id.nullable(),
  createdAt: Time,
  expiresAt: Time,
});
export type QuestionCard = z.infer<typeof QuestionCard>;

export const questionEvents = [groupEvent('question.updated', { question: QuestionCard })] as const;

export const questionEndpoints = {
  'GET /api/runs/:runId/questions': {
    summary: "A run's question cards, oldest first",
    access: 'user',
    input: OnRun,
    output: list(QuestionCard),
  },
  'POST /api/questions/:questionId/answer': {
    summary: 'Answer a card, as someone who may trigger its Bot: one answer for each question',
    access: 'user',
    input: z.object({ questionId: Id, answers: z.array(Answer).min(1).max(QUESTIONS_PER_CARD) }),
    output: QuestionCard,
  },
} satisfies Endpoints;
