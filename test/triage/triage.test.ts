import { expect, test } from 'vitest';
import { splitByFinding } from '../../src/triage/attribute.ts';
import { applyJudgements } from '../../src/triage/judge.ts';
import { mergeRound } from '../../src/triage/merge.ts';

const credit = { stage: 'one', label: 'One' };
const claim = (text, details = {}) => ({
  file: 'a.js',
  line: 5,
  anchor: 'x',
  severity: 'minor',
  category: 'bug',
  claim: text,
  ...details,
});
const known = (status, text) => ({ ...claim(text), id: 'F1', credits: [credit], standing: { status, reason: '' } });

test("a round's twins are merged at the higher severity; other bugs on the line, and the same bug elsewhere, are not", () => {
  const claims = [
    claim('The user may be null'),
    claim('user may be null', { severity: 'major' }),
    claim('The order may be null'),
    claim('The user may be null', { line: 40 }),
  ];
  expect(mergeRound(claims, [], credit).findings.map(({ id, severity }) => `${id} ${severity}`)).toEqual([
    'F1 major',
    'F2 minor',
    'F3 minor',
  ]);
});

test('a settled finding stays settled when its line moves, but not when the line is rewritten or it was fixed', () => {
  const isNew = (status, details) =>
    mergeRound([claim('Leaks the handle', details)], [known(status, 'Leaks the handle')], credit).findings.length === 1;
  expect([isNew('rejected', { line: 9 }), isNew('rejected', { anchor: 'y' }), isNew('fixed', {})]).toEqual([
    false,
    true,
    true,
  ]);
});

test('a verifier cannot make a serious finding go away by doubting it and lowering it, or by answering twice', () => {
  const finding = { ...known('new', 'x'), severity: 'critical' };
  const judgement = { id: 'F1', verdict: 'uncertain', scope: 'in-scope', reason: '', severity: 'nit' };
  expect(applyJudgements([finding], [judgement])).toMatchObject([
    { severity: 'critical', standing: { status: 'open' } },
  ]);
  expect(
    applyJudgements(
      [finding],
      [
        { ...judgement, verdict: 'refuted' },
        { ...judgement, verdict: 'confirmed' },
      ],
    ),
  ).toMatchObject([{ standing: { status: 'open' } }]);
});

test('a patch is split by finding where it can be, and kept together where it cannot', () => {
  const findings = [
    { id: 'F1', file: 'a.js', line: 2 },
    { id: 'F2', file: 'a.js', line: 30 },
  ];
  const hunk = (oldStart) => ({ path: 'a.js', hunk: { oldStart, oldLines: 3 } });
  const split = (pieces, filesById = {}) =>
    splitByFinding(pieces, findings, filesById).map(
      (part) => `${part.findings.map(({ id }) => id)}:${part.pieces.length}`,
    );
  expect(split([hunk(1), hunk(28), { path: 'a.test.js' }], { F2: ['a.test.js'] })).toEqual(['F1:1', 'F2:2']);
  expect(split([hunk(1), hunk(28), { path: 'a.test.js' }])).toEqual(['F1,F2:3']);
  expect(split([hunk(1)])).toEqual(['F1,F2:1']);
});
