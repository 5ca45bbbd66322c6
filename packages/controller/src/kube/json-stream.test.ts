import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonStream, type JsonStreamOptions } from './json-stream.ts';
import { named, paths, podsOn } from './paths.ts';
import { unreadAt } from './unread.ts';

const UNREAD = unreadAt(paths.pods(), 'list');

const key = fc.oneof(
  fc.constantFrom('env', 'managedFields', 'items', 'name', 'a"env', '\\'),
  fc.string({ unit: 'binary', maxLength: 4 }),
);
const text = fc.oneof(key, fc.constantFrom('"env":{', '\\"', '}]', '\n'));
const { object } = fc.letrec<{ object: object; value: unknown }>((tie) => ({
  object: fc.dictionary(key, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  value: fc.oneof({ maxDepth: 4 }, text, fc.integer(), tie('object'), fc.array(tie('value'), { maxLength: 3 })),
}));
const objects = fc.array(object, { maxLength: 5 });
const cuts = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

/** What the stream should give, worked out the slow way. */
const trimmed = (value: unknown) =>
  JSON.parse(JSON.stringify(value), (name, inner) =>
    UNREAD.includes(name) && typeof inner === 'object' ? null : inner,
  );

function feed(shape: JsonStreamOptions['shape'], json: string, sizes: number[], unread = UNREAD) {
  const taken: unknown[] = [];
  const stream = new JsonStream({ shape, unread, take: (item) => taken.push(item) });
  const bytes = Buffer.from(json);
  for (let at = 0, turn = 0; at < bytes.length;) stream.write(bytes.subarray(at, (at += sizes[turn++ % sizes.length])));
  return { taken, stream };
}

test('a list gives its items and its metadata, wherever its chunks are cut', async () => {
  const property = fc.property(objects, cuts, (items, sizes) => {
    const metadata = { continue: 'a"{', nested: { not: 'an item' } };
    const { taken, stream } = feed('list', JSON.stringify({ items, metadata }), sizes);
    expect(taken).toEqual(trimmed(items));
    expect(stream.end()).toEqual({ items: [], metadata });
  });
  await fc.assert(property, { seed: 7, numRuns: 500 });
});

test('a watch gives each event, wherever its chunks are cut', async () => {
  const property = fc.property(objects, cuts, (events, sizes) => {
    expect(feed('watch', events.map((event) => `${JSON.stringify(event)}\n`).join(''), sizes).taken).toEqual(
      trimmed(events),
    );
  });
  await fc.assert(property, { seed: 7, numRuns: 500 });
});

test.for<[string, string[]]>([
  [named(paths.nodes(), 'a'), ['volumesAttached', 'env', 'requirements']],
  [podsOn('a'), ['volumesAttached', 'images', 'requirements']],
  [paths.pods('nodes'), ['volumesAttached', 'images', 'requirements']],
  [paths.claims(), ['volumesAttached', 'images', 'env']],
  [paths.repairPolicies(), ['volumesAttached', 'images', 'env', 'requirements']],
])('%s loses only the parts that are listed for its kind', ([path, kept]) => {
  const json = JSON.stringify({ managedFields: [], volumesAttached: [], images: [], env: [], requirements: [] });
  const [object] = feed('watch', json, [9], unreadAt(path, 'list')).taken;
  expect(Object.keys(object).filter((name) => object[name])).toEqual(kept);
});

test('a label named like a dropped part stays, and a list that is cut short is an error', () => {
  const { taken, stream } = feed('list', '{"items":[{"labels":{"env":"prod"},"env":[1]},{"labels"', [5]);
  expect(taken).toEqual([{ labels: { env: 'prod' }, env: null }]);
  expect(() => stream.end()).toThrow(SyntaxError);
});
