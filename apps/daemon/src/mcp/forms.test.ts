import { expect, test } from 'vitest';
import { elicitWith } from './forms.ts';
import { toCardQuestion } from './questions.ts';

const { signal } = new AbortController();

async function fill(properties, ...replies) {
  const cards = [];
  const told = [];
  const elicit = elicitWith(async (_turn, questions) => {
    cards.push(questions);
    const answers = replies.shift();
    return answers && { by: 'Ana', answers: answers.map((answer) => ({ choices: [], text: '', ...answer })) };
  });
  const response = await elicit(
    { signal },
    { mode: 'form', message: 'Set-up', requestedSchema: { properties } },
    signal,
    (text) => told.push(text),
  );
  return { cards, response, told };
}

test('a choice and the field for own words beside it are one question', async () => {
  const oneOf = [
    { const: 'r', title: 'Red', description: 'Warm' },
    { const: 'b', title: 'Blue' },
  ];
  const { cards, response } = await fill(
    {
      question_0: { type: 'string', title: 'Colour', oneOf, default: 'b' },
      question_0_custom: { type: 'string' },
    },
    [{ choices: ['Red: Warm'], text: 'but darker' }],
  );
  expect(cards).toEqual([
    [{ type: 'single', title: 'Set-up\nColour', options: ['Red: Warm', 'Blue'], recommended: ['Blue'] }],
  ]);
  expect(response).toEqual({
    action: 'accept',
    content: { question_0: 'r', question_0_custom: 'but darker' },
  });
});

test('a long form takes several cards, and each value has the type of its field', async () => {
  const { cards, response } = await fill(
    {
      tls: { type: 'boolean' },
      port: { type: 'integer' },
      ratio: { type: 'number' },
      tags: { type: 'array', items: { enum: ['a', 'b'] } },
      name: { type: 'string' },
    },
    [{ choices: ['no'] }, { text: '８０' }, {}, { choices: ['a', 'b'] }],
    [{ text: 'site' }],
  );
  expect(cards.map((card) => card.map(({ type }) => type))).toEqual([
    ['yesno', 'text', 'text', 'multi'],
    ['text'],
  ]);
  expect(response.content).toEqual({ tls: false, port: 80, tags: ['a', 'b'], name: 'site' });
});

test.each([
  [{ type: 'string', enum: ['a'] }, {}, true],
  [{ type: 'string', enum: ['a'] }, { choices: ['a'] }, true],
  [{ type: 'array', items: { enum: ['a'] } }, {}, true],
  [{ type: 'boolean' }, { choices: ['no'] }, true],
  [{ type: 'integer' }, {}, true],
  [{ type: 'string' }, {}, false],
])('free text for %j with %j reaches the agent, in the field or beside it', async (field, answer, beside) => {
  const { response, told } = await fill({ field }, [{ ...answer, text: 'it depends' }]);
  expect([JSON.stringify(response), told.join()].map((said) => said.includes('it depends'))).toEqual([
    !beside,
    beside,
  ]);
});

test('a form without fields is a confirmation, and one that nobody answers is declined', async () => {
  expect((await fill({}, [{ choices: ['yes'] }])).response).toEqual({ action: 'accept', content: {} });
  expect((await fill({}, [{ choices: ['no'] }])).response).toEqual({ action: 'decline' });
  expect((await fill({ name: { type: 'string' } })).response).toEqual({ action: 'decline' });
});

test('a form that asks for a secret is never shown to the group', async () => {
  const asked = await fill({ key: { type: 'string', _meta: { codex: { isSecret: true } } } });
  expect(asked).toEqual({ cards: [], response: { action: 'decline' }, told: [] });
});

test.each([
  ['single', 'blue', ['Blue']],
  ['single', 0, ['Red']],
  ['multi', ['RED', 1], ['Red', 'Blue']],
  ['yesno', false, ['no']],
  ['text', 'Green', ['Green']],
])('a %s question takes the recommendation %j', (type, recommended, expected) => {
  expect(
    toCardQuestion({ type, title: 'Which?', options: ['Red', 'Blue'], recommended }).recommended,
  ).toEqual(expected);
});
