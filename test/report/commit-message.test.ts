import { expect, test } from 'vitest';
import { composeFixMessage, composeMessage } from '../../src/report/commit-message.ts';
import { pendingTrailers, withTrailers } from '../../src/report/trailers.ts';

const context = (subjects) => ({ subjects, branch: 'abc-42-retries', paths: ['src/upload/retry.ts'] });

test.each([
  [['Add a', 'Drop b'], 'Retry failed uploads', 'Fix a.ts: the retry loop never ends'],
  [['add a.', 'drop b.'], 'retry failed uploads.', 'fix a.ts: the retry loop never ends.'],
  [['feat(a): add a', 'fix: drop b'], 'feat: retry failed uploads', 'fix: the retry loop never ends'],
  [['net: Add a', 'cmd/go: Drop b'], 'upload: Retry failed uploads', 'upload: Fix a.ts: the retry loop never ends'],
  [
    ['[ABC-1] Add a', '[ABC-7] Drop b'],
    '[ABC-42] Retry failed uploads',
    '[ABC-42] Fix a.ts: the retry loop never ends',
  ],
  [['✨ Add a', '🐛 Drop b'], '✨ Retry failed uploads', '🐛 Fix a.ts: the retry loop never ends'],
])('after %j', (subjects, change, fix) => {
  expect(composeMessage({ subject: 'Retry failed uploads.' }, context(subjects))).toBe(change);
  expect(
    composeFixMessage([{ file: 'a.ts', line: 1, claim: 'The retry loop never ends' }], context(subjects)).split(
      '\n',
    )[0],
  ).toBe(fix);
});

test('a draft that is already in the style keeps its prefix, and a name keeps its case', () => {
  expect(composeMessage({ subject: 'perf(io): parseURL once' }, context(['feat: Add a']))).toBe(
    'perf(io): parseURL once',
  );
});

test.each([
  [undefined, ['Assisted-by: Codex:m1', 'Assisted-by: Claude Code:m2']],
  ['LLM', ['Assisted-by: LLM']],
  ['none', []],
  ['Reviewed-with: {model} ({label})', ['Reviewed-with: m1 (Codex)', 'Reviewed-with: m2 (Claude Code)']],
])('the trailer setting %j gives %j', (trailer, expected) => {
  const credits = [
    { stage: 'claude', label: 'Claude Code', model: 'm2' },
    { stage: 'codex', label: 'Codex', model: 'm1' },
  ];
  const state = {
    plan: { trailer, stages: [{ name: 'codex' }, { name: 'claude' }] },
    fixes: [{ ids: ['F1'], takenBack: [] }],
    findings: [{ id: 'F1', credits, standing: { status: 'fixed' } }],
  };
  expect(pendingTrailers(state)).toEqual(expected);
});

test("trailers join the user's own block, but never a subject that looks like one", () => {
  expect(withTrailers('Subject\n\nRefs: 7', ['A-by: x'])).toBe('Subject\n\nRefs: 7\nA-by: x\n');
  expect(withTrailers('fix: subject', ['A-by: x'])).toBe('fix: subject\n\nA-by: x\n');
});
