import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseBuild, parseCriteria, parseGrade, parsePlanDraft } from '../../src/agents/build-answers.ts';
import { damaged, damagedOrNoise, reshaped, runs } from './support.ts';

const AXES = ['fit', 'ease of use'];
const FINDINGS = [{ file: 'a.js', line: 1, severity: 'major', claim: 'It is wrong' }];
const GRADE = { findings: FINDINGS, scores: { fit: 9, 'ease of use': 9 }, stop: null, refused: null };
const CLEAN = JSON.stringify({ ...GRADE, findings: [] });

function isClean(text) {
  const { value } = parseGrade(text, AXES);
  return value !== undefined && !value.stop && !value.refused && value.findings.length === 0;
}

test('a damaged grade with a finding never reads as one without', () => {
  expect(isClean(CLEAN)).toBe(true);
  fc.assert(
    fc.property(damaged(fc.constant(JSON.stringify(GRADE, null, 1))), (text) => !isClean(text)),
    runs(2000),
  );
});

test('nor does a clean one that other findings follow, wherever they are cut off', () => {
  for (const json of [JSON.stringify(GRADE), JSON.stringify({ findings: FINDINGS })])
    for (let at = 1; at <= json.length; at++)
      expect(isClean(`${CLEAN}\n${json.slice(0, at)}`), json.slice(0, at)).toBe(false);
});

test('a grade that counts has every axis, from 1 to 10', () => {
  fc.assert(
    fc.property(reshaped(GRADE), (data) => {
      const { value } = parseGrade(typeof data === 'string' ? data : (JSON.stringify(data) ?? ''), AXES);
      if (!value || value.stop || value.refused) return;
      expect(Object.keys(value.scores)).toEqual(AXES);
      for (const score of Object.values(value.scores)) expect(score >= 1 && score <= 10).toBe(true);
    }),
    runs(1000),
  );
});

test('an axis may be spelt a little differently, and a score may be a string', () => {
  const text = '{"scores":{"Fit":"7.5","ease_of_use":8},"findings":[],"stop":false,"refused":""}';
  expect(parseGrade(text, AXES)).toEqual({ value: { scores: { fit: 7.5, 'ease of use': 8 }, findings: [], text } });
});

test.each([
  [parseBuild, '{"summary":"Done","fixed":["F1"],"declined":[{"id":"F2","reason":"no"}]}'],
  [parseCriteria, '{"restatement":"Do it","criteria":["a","b"],"fixesBug":true,"question":null}'],
  [parsePlanDraft, '{"steps":[{"title":"One","details":"More"}]}'],
])('%o gives a value or a reason, whatever it is given', (parse, sample) => {
  expect(parse(sample)).toHaveProperty('value');
  fc.assert(
    fc.property(damagedOrNoise(sample), (text) => 'value' in parse(text) !== 'malformed' in parse(text)),
    runs(500),
  );
});
