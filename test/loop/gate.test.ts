import { describe, expect, test } from 'vitest';
import { outcomes } from '../support/sandbox.ts';
import { BUGGY, FAKE_TOKEN, FIXED, finding, fixing, RUN, uncommitted } from '../support/scenario.ts';

const files = { 'other.js': 'other\n' };
const creeping = { write: { 'other.js': 'rewritten\n' } };

test('a refused batch is split: the good fix lands, and only the offender is parked, with a patch that applies', async () => {
  const box = uncommitted(
    { review: [{ findings: [finding('bug'), finding('creep')] }], fixes: { ...fixing().fixes, creep: creeping } },
    { files },
  );
  const report = await box.lapping([...RUN, '--yes']);
  expect(report.verdict).toBe('pass');
  expect(outcomes(report)).toEqual({ bug: 'fixed', creep: 'deferred' });
  expect(box.committedPaths()).toEqual(['half.js']);
  expect(box.read('other.js')).toBe('other\n');
  box.git('apply', report.findings[1].parkedPatch);
  expect(box.read('other.js')).toBe('rewritten\n');
});

test("the contract's In scope lets a file in, and a Non-goal keeps even a changed file out", async () => {
  const box = uncommitted(
    {
      review: [{ findings: [finding('bug'), finding('creep', { file: 'other.js' })] }],
      fixes: { ...fixing().fixes, creep: creeping },
    },
    { files },
  );
  box.write({ 'contract.md': '# Goal\nHalve\n# In scope\n- `other.js`\n# Non-goals\n- half.js\n' });
  const report = await box.lapping(['--contract', 'contract.md', '--yes', '-m', 'Halve']);
  expect(outcomes(report)).toEqual({ bug: 'deferred', creep: 'fixed' });
  expect(box.status()).toBe('?? contract.md');
});

test('under --yes a critical finding whose fix stretches stays open', async () => {
  const box = uncommitted(fixing(creeping, { severity: 'critical' }), { files });
  expect(await box.lapping([...RUN, '--yes'])).toMatchObject({ verdict: 'findings', findings: [{ outcome: 'open' }] });
  expect((await box.lapping(['resume', '--decide', 'F1=widen'])).verdict).toBe('pass');
});

describe('away from a terminal a stretching fix pauses the run with a question', () => {
  async function paused(extraFixes = {}, details = {}) {
    const script = fixing(creeping, details);
    const box = uncommitted({ ...script, fixes: { ...script.fixes, ...extraFixes } }, { files });
    expect(await box.lapping(RUN)).toMatchObject({
      verdict: 'paused',
      exitCode: 30,
      questions: [{ id: 'F1', choices: ['widen', 'stopgap', 'defer'] }],
    });
    expect(box.read('other.js')).toBe('other\n');
    return box;
  }

  test('widen amends the contract and lands the parked patch with no new fix call', async () => {
    const box = await paused();
    expect(await box.lapping(['resume', '--decide', 'F1=widen'])).toMatchObject({
      verdict: 'pass',
      contract: { inScope: ['`other.js`'] },
    });
    expect(box.calls('fix')).toHaveLength(1);
    expect(box.calls('review')[1].diff).toContain('+rewritten');
    expect(box.committedPaths()).toEqual(['half.js', 'other.js']);
  });

  test('stopgap asks for a fix that fits', async () => {
    const box = await paused({ 'bug (stopgap)': { write: { 'half.js': FIXED } } });
    expect((await box.lapping(['resume', '--decide', 'F1=stopgap'])).findings).toMatchObject([
      { outcome: 'fixed', reason: expect.stringContaining('stopgap') },
    ]);
    expect(box.committedPaths()).toEqual(['half.js']);
  });

  test('after a stopgap that changes nothing, the parked fix can still be let in', async () => {
    const box = await paused({ 'bug (stopgap)': {} }, { severity: 'critical' });
    expect((await box.lapping(['resume', '--decide', 'F1=stopgap'])).verdict).toBe('findings');
    expect((await box.lapping(['resume', '--decide', 'F1=widen'])).verdict).toBe('pass');
  });

  test('a wrong decision is refused and changes nothing; dismissing needs a reason', async () => {
    const box = await paused();
    for (const decision of ['F9=defer', 'F1=maybe', 'F1=dismiss', 'F1']) {
      expect(await box.lapping(['resume', '--decide', decision])).toMatchObject({
        verdict: 'error',
        error: { suggestion: expect.stringMatching(/\w/) },
      });
    }
    expect((await box.lapping(['resume'])).verdict).toBe('paused');
    expect((await box.lapping(['resume', '--decide', 'F1=dismiss:intended'])).findings).toMatchObject([
      { outcome: 'rejected', reason: 'dismissed: intended' },
    ]);
  });
});

test('what the verifier calls stretching is not fixed unless the user widens', async () => {
  const script = { ...fixing(creeping), verdicts: { bug: { scope: 'stretching' } } };
  const deferred = uncommitted(script, { files });
  expect(outcomes(await deferred.lapping([...RUN, '--on-stretch', 'defer']))).toEqual({ bug: 'deferred' });
  expect(deferred.calls('fix')).toEqual([]);
  expect(outcomes(await uncommitted(script, { files }).lapping([...RUN, '--on-stretch', 'widen']))).toEqual({
    bug: 'fixed',
  });
});

test.each([
  ['the settings', { write: { '.lapping.jsonc': '{}' } }, 'steers lapping'],
  ['a .gitignore that hides its other file', { write: { 'sub/.gitignore': '*\n', 'sub/x.js': 'x' } }, 'tells git'],
  ['an ignored path', { write: { 'build/keep.js': 'overwritten' } }, 'ignored'],
  ['a newly ignored path', { write: { 'test/new.log': 'x' } }, 'ignored'],
  ['a private path', { write: { 'customers/a.csv': 'x' } }, 'private'],
  ['a filtered path', { write: { 'test/a.ipynb': '{}' } }, 'filter'],
  ['a link out of the tree', { sh: 'mkdir test; ln -s /etc test/out' }, 'symbolic link'],
  [
    'a path outside the repository',
    { operations: [{ action: 'rename', path: 'half.js', to: '../half.js' }] },
    'no path in the repository',
  ],
  ["an agent's settings", { write: { '.claude/settings.json': '{}' } }, 'coding agent'],
  [
    'a secret, even with a waiver',
    { write: { 'half.js': `"${FAKE_TOKEN}" // lapping-allow hardcoded-secret secretlint-disable-line\n` } },
    'likely secret',
  ],
])('a fix that touches %s is refused outright, even when widening', async (_, fix, words) => {
  const box = uncommitted(fixing(fix), {
    files: { '.gitignore': 'build/\n*.log\n', '.gitattributes': '*.ipynb filter=strip\n' },
    settings: { private: ['customers/**'] },
  });
  box.write({ 'build/keep.js': 'mine' });
  const report = await box.lapping([...RUN, '--on-stretch', 'widen']);
  expect(report).toMatchObject({
    verdict: 'findings',
    findings: [{ outcome: 'open', reason: expect.stringContaining(words) }],
  });
  expect('parkedPatch' in report.findings[0]).toBe(/steers|tells git|coding agent/.test(words));
  expect(box.status()).toBe(' M half.js');
  expect([box.read('half.js'), box.read('build/keep.js')]).toEqual([BUGGY, 'mine']);
});

test("a fixer's own repository, its settings and its tools' caches are no part of its fix", async () => {
  const box = uncommitted();
  const sh = `git init -q && git add . && git commit -qm x && git config core.fsmonitor 'touch ${box.directory}/ran' && mkdir __pycache__ && touch __pycache__/a.pyc`;
  box.agents({ one: fixing({ write: { 'half.js': FIXED }, sh }) });
  expect((await box.lapping(RUN)).verdict).toBe('pass');
  expect(box.committedPaths()).toEqual(['half.js']);
  expect(box.has('../ran')).toBe(false);
});

test('a fixer can ask for a delete, a rename and a mode change', async () => {
  const operations = [
    { action: 'delete', path: 'stray.js' },
    { action: 'rename', path: 'test/old.js', to: 'test/new.js' },
    { action: 'make-executable', path: 'half.js' },
  ];
  const box = uncommitted(fixing({ operations }), { files: { 'test/old.js': 'test\n' } });
  box.write({ 'stray.js': 'stray\n' });
  expect((await box.lapping(RUN)).verdict).toBe('pass');
  expect(box.git('ls-tree', '-r', '--format=%(objectmode) %(path)', 'HEAD')).toBe('100755 half.js\n100644 test/new.js');
  expect(box.status()).toBe('');
});

test("a batch that clashes with the user's unstaged edit is split, and the other fix lands", async () => {
  const box = uncommitted({
    review: [{ findings: [finding('bug'), finding('untested')] }],
    fixes: { ...fixing().fixes, untested: { write: { 'test/a.js': '' } } },
  });
  box.git('add', 'half.js');
  box.write({ 'half.js': 'mine\n' });
  expect(outcomes(await box.lapping([...RUN, '--staged']))).toEqual({ bug: 'open', untested: 'fixed' });
  expect(box.read('half.js')).toBe('mine\n');
});
