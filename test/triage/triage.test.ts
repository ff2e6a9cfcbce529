import { expect, test } from 'vitest';
import { splitByFinding } from '../../src/triage/attribute.ts';
import { applyJudgements } from '../../src/triage/judge.ts';

const known = (status, claim) => ({ id: 'F1', file: 'a.js', line: 5, claim, standing: { status, reason: '' } });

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
