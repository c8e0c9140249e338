import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  compiled,
  DaemonToServer,
  ENDPOINTS,
  ServerToDaemon,
  schemasByType,
  TOOLS,
  TunnelHead,
  TunnelOpen,
  TunnelReset,
  TunnelTarget,
} from '../src/index.ts';

const folder = new URL('../fixtures/', import.meta.url);
const unions = { d2s: DaemonToServer, s2d: ServerToDaemon };
const tunnelPayloads = { open: TunnelOpen, head: TunnelHead, reset: TunnelReset };
const fixtures = readdirSync(folder).map((name) => ({
  name,
  direction: name.split('.')[0],
  message: JSON.parse(readFileSync(new URL(name, folder), 'utf8')),
}));

const inTunnel = fixtures.filter(({ direction }) => direction === 'tunnel');

test.each(fixtures.filter((fixture) => !inTunnel.includes(fixture)))(
  '$name is named for its type and survives a round trip',
  ({ name, direction, message }) => {
    expect(name).toMatch(new RegExp(`^${direction}\\.${message.t}(\\.[\\w-]+)?\\.json$`));
    expect(JSON.parse(JSON.stringify(unions[direction].parse(message)))).toEqual(message);
  },
);

test.each(Object.entries(unions))('every %s message type has a fixture', (direction, union) => {
  const covered = fixtures
    .filter((fixture) => fixture.direction === direction)
    .map(({ message }) => message.t);
  expect(union.options.map(({ shape }) => shape.t.value).filter((t) => !covered.includes(t))).toEqual([]);
});

const ODD_VALUES = [
  undefined,
  null,
  true,
  0,
  -1,
  1.5,
  2 ** 53,
  '',
  ' A ',
  '7',
  '../a',
  'a'.repeat(5000),
  [],
  ['a'],
  {},
];

/** `value` with one part of it, at any depth, replaced or added. */
function* damaged(value) {
  yield* ODD_VALUES;
  if (typeof value !== 'object' || value === null) return;
  if (!Array.isArray(value)) yield { ...value, unknownField: 1 };
  for (const [key, part] of Object.entries(value)) {
    for (const other of damaged(part))
      yield Array.isArray(value) ? value.with(key, other) : { ...value, [key]: other };
  }
}

const outcomeOf = (schema, input) => {
  const { data, error } = schema.safeParse(input);
  return JSON.stringify([data, error?.issues]);
};
const disagreements = (plain, fast, inputs) =>
  [...inputs].filter((input) => outcomeOf(plain, input) !== outcomeOf(fast, input));

test.each(Object.entries(unions))(
  'compiled %s schemas judge damaged messages as plain ones do',
  (direction, union) => {
    const schemaOf = schemasByType(union);
    for (const { message } of fixtures.filter((fixture) => fixture.direction === direction)) {
      const plain = union.options.find(({ shape }) => shape.t.value === message.t);
      expect(schemaOf(message.t)).not.toBe(plain);
      expect(disagreements(plain, schemaOf(message.t), [message, ...damaged(message)])).toEqual([]);
    }
    expect(['nonsense', 'constructor', undefined].map(schemaOf)).toEqual([undefined, undefined, undefined]);
  },
);

test("compiled schemas judge each field of the endpoints' inputs as plain ones do", () => {
  const fields = Object.values(ENDPOINTS).flatMap(({ input }) => Object.values(input.shape ?? {}));
  expect(fields.length).toBeGreaterThan(100);
  for (const field of new Set(fields)) expect(disagreements(field, compiled(field), ODD_VALUES)).toEqual([]);
});

test.each(inTunnel)('$name is named for its frame and survives a round trip', ({ name, message }) => {
  expect(JSON.parse(JSON.stringify(tunnelPayloads[name.split('.')[1]].parse(message)))).toEqual(message);
});

test('every tunnel target has a fixture', () => {
  const covered = inTunnel.map(({ message }) => message.target?.kind);
  expect(covered).toEqual(expect.arrayContaining(TunnelTarget.options.map(({ shape }) => shape.kind.value)));
});

test('docs/protocol.md names every message type, tool and route of the daemon', () => {
  const page = readFileSync(new URL('../../../docs/protocol.md', import.meta.url), 'utf8');
  const types = [...DaemonToServer.options, ...ServerToDaemon.options].map(({ shape }) => shape.t.value);
  const routes = Object.keys(ENDPOINTS).filter((route) => route.includes(' /api/daemon/'));
  const names = [...types, ...Object.keys(TOOLS), ...routes];
  expect(names.filter((t) => !page.includes(`\`${t.replace(/\.result$/, '')}\``))).toEqual([]);
});
