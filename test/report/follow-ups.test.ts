import { expect, test } from 'vitest';
import { renderFollowUps } from '../../src/report/markdown.ts';
import { FIXED, finding, RUN, uncommitted } from '../support/scenario.ts';

test('the report gives sizes and what was held back, and the follow-ups are Markdown for a tracker', async () => {
  const box = uncommitted({
    review: [{ findings: [finding('old', { fix: 'Use `b`' }), finding('large'), finding('wide'), finding('wrong')] }],
    verdicts: { old: { scope: 'out-of-scope' }, wrong: { verdict: 'refuted' } },
    fixes: {
      large: { write: { 'a.js': 'a\nb\n' } },
      'large (stopgap)': { write: { 'half.js': `// guard\n${FIXED}` } },
      wide: { write: { 'b.js': 'c\n' } },
    },
  });
  const { stdout: paused } = await box.spawn(RUN);
  expect(paused).toMatch(/Questions\n {2}F2 half.js:1: large \(the fix touches a.js.*\| \+a\n.*Recommended: widen/s);
  expect(paused).toContain('lapping resume --decide F2=widen --decide F3=widen');

  const { stdout } = await box.spawn(['resume', '--decide', 'F2=stopgap', '--yes', '--format', 'markdown']);
  expect(stdout).toContain('- Size: 2 lines in 1 file (+1 -1) before, 3 lines in 1 file (+2 -1) after');
  expect(stdout).toContain('- Held back: 2 fixes (F2, F3), with patches of 3 lines');
  const { stdout: list } = await box.spawn(['follow-ups']);
  expect(stdout).toContain(list);
  expect(list.split('\n').filter((line) => /^(#|\s*- )/.test(line))).toEqual([
    '## Follow-ups',
    '- [ ] **major** `half.js:1`: old',
    '  - Deferred: out of scope: scripted',
    '  - Suggested fix: Use `b`',
    '- [ ] **major** `half.js:1`: large',
    "  - Only patched over: a stopgap; the full fix is a follow-up (the fix touches a.js, which is outside the contract's files)",
    '- [ ] **major** `half.js:1`: wide',
    "  - Held back: the fix touches b.js, which is outside the contract's files",
  ]);
  expect(list).toContain('  +a\n  +b\n  ```');
  expect(list).not.toContain(box.directory);
});

test("a model's words make no markup, link or mention, and a patch cannot leave its fence", () => {
  const claim = '<img src=x>\n# Big [a](b) ping @team, closes #12 at https://example.invalid/x `a<b` ``c`';
  const followUps = [
    { kind: 'deferred', file: 'a`b.js', line: 1, severity: 'minor', claim, reason: '', patch: '+```\n' },
  ];
  expect(renderFollowUps({ followUps, contract: null }).split('\n').slice(2)).toEqual([
    '- [ ] **minor** `` a`b.js:1 ``: \\<img src=x\\> \\# Big \\[a\\](b) ping `@team`, closes `#12` at `https://example.invalid/x` `a<b` \\` `c`',
    '  - Deferred: ',
    '',
    '  ````diff',
    '  +```',
    '  ````',
    '',
  ]);
});
