import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { attempt, FORBIDDEN, hookedProject, tryCommit } from '../support/hooks.ts';
import { BIN, Sandbox } from '../support/sandbox.ts';
import { FAKE_TOKEN, numberedLines, RUN } from '../support/scenario.ts';

const refusedFor = (text) => ({ isDone: false, output: expect.stringContaining(text) });
const madeWith = (text) => ({ isDone: true, output: expect.stringContaining(text) });
const commit = (box, ...flags) => attempt(box, 'git', 'commit', '--message', 'Change something', ...flags);

function guarded(files = {}) {
  const box = hookedProject(files);
  box.hook('pre-commit', 'exec lapping pre-commit');
  return box;
}

test('it reads what git is about to commit: the index, all edits under -a, or the named paths', () => {
  const box = guarded({ 'other.js': '' });
  box.write({ 'half.js': 'export const half = 1;\n' });
  box.git('add', 'half.js');
  box.write({ 'half.js': FORBIDDEN, 'other.js': 'export const other = 1;\n' });
  expect(commit(box, '--all')).toEqual(refusedFor('half.js:1'));
  expect(commit(box, '--', 'half.js')).toEqual(refusedFor('half.js:1'));
  expect(commit(box)).toEqual(madeWith('found nothing in 1 file. No model reviewed.'));
  box.git('add', 'half.js');
  expect(commit(box, '--', 'other.js')).toMatchObject({ isDone: true });
  expect([box.calls(), readdirSync(box.tmp), box.has('.git/lapping')]).toEqual([[], [], false]);
});

test('a first commit is checked, and a secret is never printed', () => {
  const box = new Sandbox();
  box.addProgram('lapping', BIN);
  box.hook('pre-commit', 'exec lapping pre-commit');
  const refused = tryCommit(box, { '.env': `TOKEN=${FAKE_TOKEN}\n` });
  expect(refused).toEqual(refusedFor('hardcoded-secret'));
  expect(refused.output).not.toContain(FAKE_TOKEN);
  expect(tryCommit(box, { '.env': null, 'a.js': '' })).toMatchObject({ isDone: true });
});

test('what the rules cannot read is named and stops nothing, but a secret in a lock file does', () => {
  const box = guarded();
  const skipped = tryCommit(box, { 'logo.png': Buffer.from([0, 1]), 'yarn.lock': '# yarn\n' });
  expect(skipped).toEqual(madeWith('skipped logo.png (binary), yarn.lock (lock).'));
  expect(skipped.output).not.toContain('found nothing');
  expect(commit(box, '--allow-empty')).toEqual(madeWith('nothing new'));
  expect(tryCommit(box, { 'half.js': null })).toMatchObject({ isDone: true });
  expect(tryCommit(box, { 'yarn.lock': `token ${FAKE_TOKEN}\n` })).toEqual(refusedFor('hardcoded-secret'));
});

test('a slight finding is shown, and stops the commit only under --fail-on', async () => {
  const box = guarded();
  box.write({ 'log.js': 'console.log(1);\n' });
  box.git('add', '--all');
  const strict = await box.lapping(['pre-commit', '--fail-on', 'minor']);
  expect(strict).toMatchObject({ formatVersion: 1, exitCode: 10, stopsCommit: true, filesRead: 1 });
  expect((await box.lapping(['pre-commit', '--fail-on', 'minor', '--exclude', '*.js'])).exitCode).toBe(0);
  expect(commit(box)).toEqual(madeWith('no-console-log'));
});

test("a merge answers for its own lines, not for the other branch's", () => {
  const lines = (changes) => numberedLines(30, changes).replaceAll('line ', '// ');
  const box = hookedProject({ 'both.js': lines({}) });
  box.git('switch', '--quiet', '--create', 'theirs');
  box.commit({ 'both.js': lines({ 1: 'theirs();', 30: 'eval(a);' }), 'theirs.js': FORBIDDEN }, 'Theirs');
  box.git('switch', '--quiet', 'main');
  box.commit({ 'both.js': lines({ 1: 'ours();', 15: 'eval(b);' }) }, 'Ours');
  box.hook('pre-commit', 'exec lapping pre-commit');
  expect(attempt(box, 'git', 'merge', 'theirs').isDone).toBe(false);

  const unresolved = tryCommit(box, {});
  expect(unresolved).toEqual(refusedFor('conflict-marker'));
  expect(unresolved.output).not.toContain('eval-usage');
  const resolved = (first) => ({ 'both.js': lines({ 1: first, 15: 'eval(b);', 30: 'eval(a);' }) });
  expect(tryCommit(box, resolved('eval(c);'))).toEqual(refusedFor('both.js:1 '));
  expect(tryCommit(box, resolved('both();'))).toEqual(madeWith('found nothing in 1 file'));
});

test('untrusted settings stop no commit, keep their rules, and lower no guard until they are trusted', async () => {
  const settings = {
    checks: ['touch ran'],
    allowSecretsIn: ['keys.txt'],
    rules: { off: ['eval-usage'], add: [{ id: 'no-sleep', pattern: 'sleep', severity: 'major', files: ['*.js'] }] },
  };
  const box = guarded({ '.lapping.jsonc': JSON.stringify(settings) });
  expect(tryCommit(box, { 'run.js': FORBIDDEN })).toEqual(madeWith('may not skip the secret scan in keys.txt'));
  expect(tryCommit(box, { 'run.js': 'sleep();\n' })).toEqual(refusedFor('no-sleep'));
  expect(tryCommit(box, { 'run.js': null, 'keys.txt': `${FAKE_TOKEN}\n` })).toEqual(refusedFor('hardcoded-secret'));
  await box.lapping(['pre-commit', '--trust']);
  expect([commit(box).isDone, box.has('ran')]).toEqual([true, false]);
});

test("untrusted settings cannot take the user's own rule away", () => {
  const rule = { id: 'no-sleep', pattern: 'sleep', severity: 'major' };
  const rules = { add: [{ ...rule, pattern: 'never' }], off: ['no-sleep', 'hardcoded-secret'] };
  const box = guarded({ '.lapping.jsonc': JSON.stringify({ rules }) });
  box.userSettings({ rules: { add: [rule] } });
  expect(tryCommit(box, { 'run.js': 'sleep();\n' })).toEqual(refusedFor('no-sleep'));
  expect(tryCommit(box, { 'run.js': `// ${FAKE_TOKEN}\n` })).toEqual(refusedFor('hardcoded-secret'));
});

test("lapping's own commit keeps what the user dismissed, and stays the last run", async () => {
  const box = guarded();
  box.write({ 'run.js': FORBIDDEN });
  const { run, findings } = await box.lapping([...RUN, '--stages', 'rules']);
  const report = await box.lapping(['resume', '--decide', `${findings[0].id}=dismiss:this is the REPL`]);
  expect([report.verdict, box.committedPaths()]).toEqual(['pass', ['run.js']]);
  expect((await box.lapping(['log'])).runs.map((each) => each.run)).toEqual([run]);
});

test("what an earlier hook adds to lapping's own commit is still checked", async () => {
  const box = hookedProject();
  box.hook('pre-commit', 'echo "eval(x);" >> half.js; git add half.js; exec lapping pre-commit');
  box.write({ 'half.js': 'export const half = 1;\n' });
  const report = await box.lapping(RUN);
  expect([report.verdict, report.stopped.detail]).toEqual(['incomplete', expect.stringContaining('half.js:2')]);
});
