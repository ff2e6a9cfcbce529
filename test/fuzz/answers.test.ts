import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseContractDraft, parseFix, parseMessage, parseReview, parseVerdicts } from '../../src/agents/answers.ts';
import { findJson } from '../../src/agents/find-json.ts';
import { damaged, damagedOrNoise, noise, reshaped, runs } from './support.ts';

const CLEAN = '{"findings":[]}';
const isClean = (text) => parseReview(text).value?.length === 0;

const words = fc
  .oneof(noise(), fc.constantFrom(CLEAN, `\n${CLEAN}\n`, 'NO ACTIONABLE FINDINGS'))
  .map((text) => `a${text}z`);
const claim = fc.record(
  {
    file: words,
    line: fc.integer({ min: 1, max: 9999 }),
    severity: fc.constantFrom('critical', 'major', 'minor', 'nit'),
    claim: words,
  },
  { noNullPrototype: true },
);
const claims = fc.array(claim, { minLength: 1, maxLength: 3 });
const wrapping = fc.tuple(
  fc.constantFrom(0, 2),
  fc.constantFrom(['', ''], ['```json\n', '\n```'], ['I read it.\n\n', '\n\nThat is all.']),
);
const written = (findings, [indent, [before, after]]) => before + JSON.stringify({ findings }, null, indent) + after;
const review = fc.tuple(claims, wrapping).map((parts) => written(...parts));

test('findings come back as they were written, however they are wrapped', () => {
  fc.assert(
    fc.property(claims, wrapping, (findings, wrap) => {
      expect(parseReview(written(findings, wrap)).value).toMatchObject(findings);
    }),
    runs(200),
  );
});

test('no beginning and no end of a review with findings is clean', () => {
  fc.assert(
    fc.property(review, (text) => {
      for (let at = 0; at <= text.length; at++) expect([text.slice(0, at), text.slice(at)].filter(isClean)).toEqual([]);
    }),
    runs(20),
  );
});

test('a damaged review with findings is never clean', () => {
  fc.assert(
    fc.property(damaged(review), (text) => !isClean(text)),
    runs(2000),
  );
});

test('a clean answer is not clean when findings follow it, wherever they are cut off', () => {
  fc.assert(
    fc.property(claims, (findings) => {
      const json = JSON.stringify({ findings });
      for (let at = 1; at <= json.length; at++) expect(isClean(`${CLEAN}\n${json.slice(0, at)}`)).toBe(false);
    }),
    runs(20),
  );
});

test.each([
  `{"findings":[{"file":"a","claim":"b"}],"findings":[]}`,
  `"findings":[{"file":"a","claim":"b"}]}\n${CLEAN}`,
])('findings that JSON.parse would pass over rule out clean: %s', (text) => {
  expect(parseReview(text)).toEqual({ malformed: expect.stringContaining('damaged') });
});

test('findJson agrees with JSON.parse on any object in prose', () => {
  const prose = noise().map((text) => text.replaceAll('{', ''));
  fc.assert(
    fc.property(prose, fc.jsonValue(), prose, (before, value, after) => {
      const json = JSON.stringify({ key: value });
      expect(findJson(before + json + after, 'key').value).toEqual(JSON.parse(json));
    }),
    runs(500),
  );
});

test.each([
  ['review', parseReview, { findings: [{ file: 'a', line: 1, endLine: '2', severity: 'P1', claim: 'b', fix: 'c' }] }],
  ['verdicts', parseVerdicts, { verdicts: [{ id: 'F1', verdict: 'confirmed', scope: 'in-scope', reason: 'a' }] }],
  [
    'fix',
    parseFix,
    {
      fixed: ['F1'],
      declined: [{ id: 'F2', reason: 'a' }],
      edits: [{ id: 'F1', files: ['a'] }],
      operations: [{ action: 'rename', path: 'a', to: 'b' }],
    },
  ],
  ['contract', parseContractDraft, { goal: 'a', inScope: ['b'], nonGoals: ['c'], doneWhen: ['d'] }],
  ['message', parseMessage, { subject: 'a', body: 'b' }],
])('any %s answer is a value or is called malformed', (_, parse, sample) => {
  expect(parse(JSON.stringify(sample))).toHaveProperty('value');
  const answer = fc.oneof(
    damagedOrNoise(JSON.stringify(sample)),
    reshaped(sample).map((data) => JSON.stringify(data)),
  );
  fc.assert(
    fc.property(answer, (text) => {
      const { value, malformed } = parse(text);
      expect(value === undefined).toBe(typeof malformed === 'string');
    }),
    runs(600),
  );
});

test('deep nesting is malformed, and a long run of any one character is survived', () => {
  const nested = `{"findings":[],"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
  expect(parseReview(`${nested}\n${CLEAN}`)).toEqual({ malformed: expect.stringContaining('200 levels') });
  for (const unit of ['\n', ' ', '{', '{"', '`', '\\', `${CLEAN} `])
    expect(parseReview(`x${unit.repeat(1_000_000 / unit.length)}x`)).toHaveProperty('malformed');
});
