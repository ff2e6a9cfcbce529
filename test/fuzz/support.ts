import fc from 'fast-check';
import { LappingError } from '../../src/model/error.ts';

/** `FUZZ=50` tries fifty times as many cases, and `FUZZ_SEED` others. */
export function runs(count) {
  return { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: count * Number(process.env.FUZZ ?? 1) };
}

const SPLINTERS = [
  ...'{}[]()<>"\'`\\/,:;=#*-+@$.!?| \t\n\r\0\uFEFF\u2028\ud800é',
  ...['\r\n', '```', '<!--', '-->', '/*', '*/', '//', 'null', '1e999', '__proto__', 'constructor', 'toString'],
];

export function noise(words = []) {
  const piece = fc.oneof(
    fc.constantFrom(...SPLINTERS, ...words),
    fc.constantFrom('a', ...words),
    fc.string({ maxLength: 3 }),
  );
  return fc.array(piece, { maxLength: 40, size: 'max' }).map((pieces) => pieces.join(''));
}

const EDITS = {
  cut: (text, at) => text.slice(0, at),
  behead: (text, at) => text.slice(at),
  drop: (text, at, length) => text.slice(0, at) + text.slice(at + length),
  insert: (text, at, _, splinter) => text.slice(0, at) + splinter + text.slice(at),
  overwrite: (text, at, _, splinter) => text.slice(0, at) + splinter + text.slice(at + 1),
  repeat: (text, at, length) => text.slice(0, at + length) + text.slice(at),
};

/** A sample with a few edits, of the kinds that a broken transfer or a slip of the hand makes. */
export function damaged(sample, maxEdits = 3) {
  const edit = fc.tuple(
    fc.constantFrom(...Object.keys(EDITS)),
    fc.noBias(fc.nat(1_000_000)),
    fc.integer({ min: 1, max: 8 }),
    fc.constantFrom(...SPLINTERS),
  );
  return fc
    .tuple(sample, fc.array(edit, { minLength: 1, maxLength: maxEdits }))
    .map(([text, edits]) =>
      edits.reduce((now, [kind, at, ...rest]) => EDITS[kind](now, at % (now.length + 1), ...rest), text),
    );
}

export function damagedOrNoise(...samples) {
  const words = samples.flatMap((sample) => sample.match(/\w+/g));
  return fc.oneof(
    { weight: 3, arbitrary: damaged(fc.constantFrom(...samples)) },
    { weight: 1, arbitrary: noise(words) },
  );
}

/** Valid JSON data with one of its parts replaced by a value of any other shape. */
export function reshaped(data) {
  const places = (value, trail) => [
    trail,
    ...(typeof value === 'object' && value
      ? Object.keys(value).flatMap((key) => places(value[key], [...trail, key]))
      : []),
  ];
  const put = (value, [key, ...rest], other) =>
    key === undefined ? other : Object.assign(structuredClone(value), { [key]: put(value[key], rest, other) });
  const awkward = fc.constantFrom(
    { toString: 1 },
    [{ toString: 1 }],
    JSON.parse('{"__proto__":{}}'),
    '',
    null,
    -1,
    1e300,
    [],
    {},
  );
  return fc
    .tuple(fc.noBias(fc.constantFrom(...places(data, []))), fc.oneof(awkward, fc.jsonValue({ maxDepth: 2 })))
    .map(([trail, other]) => put(data, trail, other));
}

/** The result, or undefined after a `LappingError` with a cause and a next step. Any other error fails the test. */
export function unlessRefused(parse) {
  try {
    return parse();
  } catch (error) {
    if (error instanceof LappingError && error.message && error.suggestion) return undefined;
    throw error;
  }
}
