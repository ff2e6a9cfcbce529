import { linkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BEFORE, BUGGY, FAKE_TOKEN, GOAL, Scenario } from '../support/scenario.ts';

const SETTINGS = '.lapping.jsonc';
const REVIEW = ['review', ...GOAL, '--range', 'main..theirs'];
const FREE_REVIEW = [...REVIEW, '--stages', 'rules'];
const hiding = (...globs) => JSON.stringify({ private: globs });
const privateIn = ({ skippedFiles }) => skippedFiles.flatMap(({ path, reason }) => (reason === 'private' ? path : []));

/** The branch `theirs` is checked out, and adds `a.js`, `b.js` and `c.js` besides `changes`. */
function theirBranch(base, changes) {
  const box = new Scenario({ 'half.js': BEFORE, ...base });
  box.git('switch', '--quiet', '--create', 'theirs');
  box.commit({ 'half.js': BUGGY, 'a.js': 'a\n', 'b.js': 'b\n', 'c.js': 'c\n', ...changes }, 'Halve numbers');
  return box;
}

test.each([
  ['changed', hiding('a.js'), hiding('b.js'), ['a.js']],
  ['added', undefined, hiding('b.js'), []],
  ['deleted', hiding('a.js'), null, ['a.js']],
  ['broke', hiding('a.js'), '{ not json', ['a.js']],
])('settings that the checked-out range %s come from the base, with a note', async (_, before, after, hidden) => {
  const box = theirBranch(before && { [SETTINGS]: before }, { [SETTINGS]: after });
  const report = await box.lapping(FREE_REVIEW);
  expect([report.verdict, privateIn(report)]).toEqual(['pass', hidden]);
  expect(report.notes[0]).toMatch(/change \.lapping\.jsonc.* main instead/);
});

test("the author's settings stay out however they came to be in the working tree", async () => {
  const box = theirBranch({ [SETTINGS]: hiding('a.js') }, { [SETTINGS]: hiding('b.js') });
  box.commit({ [SETTINGS]: hiding('a.js') }, 'Take it back');
  const hiddenAfter = async (...command) => {
    box.git(...command);
    return privateIn(await box.lapping(FREE_REVIEW));
  };
  expect(await hiddenAfter('switch', '--detach', 'theirs~'), 'an earlier push').toEqual(['a.js']);
  box.git('branch', '--force', 'theirs', 'HEAD');
  box.git('switch', '--detach', 'main');
  expect(await hiddenAfter('merge', '--no-ff', '--no-edit', 'theirs'), 'a merge commit').toEqual(['a.js']);
  box.git('switch', 'main');
  expect(await hiddenAfter('merge', '--squash', 'theirs'), 'an uncommitted merge').toEqual(['a.js']);
});

test("--config and private globs of the user's own apply to a file that the range touches", async () => {
  const box = theirBranch({ [SETTINGS]: hiding('a.js') }, { [SETTINGS]: hiding('b.js') });
  const chosen = await box.lapping([...FREE_REVIEW, '--config', SETTINGS]);
  expect([privateIn(chosen), chosen.notes[0]]).toEqual([['b.js'], expect.stringContaining('--config')]);
  box.write({ [SETTINGS]: hiding('c.js') });
  expect(privateIn(await box.lapping(FREE_REVIEW))).toEqual(['a.js', 'c.js']);
});

test.each([
  ['a cherry-pick', ['cherry-pick', 'theirs']],
  ['a squash', ['merge', '--squash', 'theirs']],
])("%s that blends the author's settings with the base's leaves them out", async (_, command) => {
  const settings = (rules, seconds) => `{\n"rules": ${rules},\n\n\n\n"timeoutSeconds": ${seconds}\n}\n`;
  const box = theirBranch(
    { [SETTINGS]: settings('{}', 100) },
    { [SETTINGS]: settings('{ "off": ["eval-usage"] }', 100), 'a.js': 'eval(a);\n' },
  );
  box.git('switch', '--quiet', 'main');
  box.commit({ [SETTINGS]: settings('{}', 200) }, 'Wait longer');
  box.git('switch', '--quiet', '--create', 'trial');
  box.git(...command);
  expect((await box.lapping(FREE_REVIEW)).findings).toMatchObject([{ rule: 'eval-usage', outcome: 'open' }]);
});

test("neither a dismissal nor a private rename reaches from one person's commits to other work", async () => {
  const box = theirBranch(
    { [SETTINGS]: hiding('kept'), 'kept/d.js': 'd\n' },
    { 'a.js': 'eval(a);\n', 'kept/d.js': null, 'd.js': 'd\n' },
  );
  box.git('update-ref', 'refs/remotes/origin/alice', 'HEAD');
  box.git('switch', '--quiet', '--create', 'mine', 'main');
  box.git(
    'update-ref',
    'refs/remotes/origin/bob',
    box.commit({ 'a.js': 'eval(a);\n', 'd.js': 'mine\n' }, 'Other work'),
  );
  const review = (end) => box.lapping(['review', '--stages', 'rules', '--range', `main..${end}`]);
  await review('origin/alice');
  expect((await box.lapping(['resume', '--decide', 'R1=dismiss:a constant'])).verdict).toBe('pass');
  expect(await box.lapping(['status'])).toMatchObject({ hasChangedSince: false });
  await box.lapping(['gc']);
  expect((await review('origin/alice')).verdict).toBe('pass');
  for (const end of ['origin/bob', box.head()])
    expect(await review(end)).toMatchObject({ verdict: 'findings', skippedFiles: [] });
});

test('what was made private after a range was merged is private in its review', async () => {
  const box = theirBranch({ [SETTINGS]: hiding('a.js') }, { [SETTINGS]: hiding('b.js') });
  box.git('switch', '--quiet', '--create', 'later');
  box.commit({ [SETTINGS]: hiding('b.js', 'c.js') }, 'Hide c');
  expect(privateIn(await box.lapping(FREE_REVIEW))).toEqual(['a.js', 'c.js']);
});

test('settings in another case are the same file where the file system says so', async () => {
  const box = theirBranch({}, { '.Lapping.jsonc': hiding('b.js') });
  // A hard link simulates such a file system.
  if (!box.has(SETTINGS)) linkSync(box.path('.Lapping.jsonc'), box.path(SETTINGS));
  expect(await box.lapping(FREE_REVIEW)).toMatchObject({ verdict: 'pass', skippedFiles: [] });
});

test('a link leads to the base version of its target, and a link of the author leads nowhere', async () => {
  const box = new Scenario({ 'config/real.jsonc': hiding('a.js') });
  symlinkSync('config/real.jsonc', box.path(SETTINGS));
  box.commit({}, 'Link the settings');
  box.git('switch', '--quiet', '--create', 'theirs');
  box.commit({ 'config/real.jsonc': hiding('b.js'), 'a.js': 'a\n', 'b.js': 'b\n' }, 'Edit the target');
  expect(privateIn(await box.lapping(FREE_REVIEW))).toEqual(['a.js']);
  box.write({ [SETTINGS]: null, 'mine.jsonc': hiding('*.js') });
  symlinkSync('mine.jsonc', box.path(SETTINGS));
  box.commit({}, 'Point it elsewhere');
  expect(privateIn(await box.lapping(FREE_REVIEW))).toEqual(['a.js']);
});

test("the base's agent, helper and prompts run under the base's trust, on a resume too", async () => {
  // A SCRIPTED agent, which logs whose script and helper it is. It is unavailable until it is let in.
  const agent = (whose) => `import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { helper } from './helper.mjs';
import { shared } from '../lib/shared.mjs';
appendFileSync(process.env.HOME + '/log', ['${whose}', helper, shared, /(ours|theirs) prompt/.exec(readFileSync(0, "utf8"))?.[0]].join() + '\\n');
if (!existsSync(process.env.HOME + '/let-in')) process.exit(69);
console.log('NO ACTIONABLE FINDINGS');`;
  const files = (whose) => ({
    'tools/agent.mjs': agent(whose),
    'tools/helper.mjs': `export const helper = '${whose}';`,
    'prompts.md': `## review\n${whose} prompt\n`,
  });
  const settings = {
    agents: { mine: { command: ['env', 'node', 'tools/agent.mjs'] } },
    stages: ['mine'],
    prompts: 'prompts.md',
  };
  const box = theirBranch(
    { ...files('ours'), 'lib/shared.mjs': 'export const shared = "shared";', [SETTINGS]: JSON.stringify(settings) },
    { ...files('theirs'), [SETTINGS]: JSON.stringify({ stages: ['rules'], private: ['a.js'] }) },
  );
  expect((await box.lapping(REVIEW)).error.message).toContain('.lapping.jsonc of main is not trusted');
  box.git('switch', '--quiet', 'main');
  await box.lapping([...REVIEW, '--trust']);
  box.git('switch', '--quiet', 'theirs');

  const stopped = await box.lapping(REVIEW);
  expect(stopped).toMatchObject({ verdict: 'incomplete', skippedFiles: [] });
  expect(stopped.notes[0]).toContain('.lapping.jsonc, tools/agent.mjs, tools/helper.mjs, prompts.md');
  box.write({ [join(box.home, 'let-in')]: '' });
  expect((await box.lapping(['resume', stopped.run])).verdict).toBe('pass');
  expect(box.read(join(box.home, 'log'))).toBe('ours,ours,shared,ours prompt\n'.repeat(3));
  expect((await box.lapping(['review', ...GOAL])).error.message, "the author's are still untrusted").toContain(
    'not trusted',
  );
  await box.lapping(['gc', '--keep', '0']);
  expect(box.status(), 'removing the run follows none of its links').toBe('');
});

test("the base's rules apply, and not those that the range adds or turns off", async () => {
  const rule = (id, pattern) => ({ id, pattern, severity: 'major', message: 'Not this.' });
  const box = theirBranch(
    { [SETTINGS]: JSON.stringify({ rules: { add: [rule('no-a', '^a$')] } }) },
    {
      [SETTINGS]: JSON.stringify({ rules: { off: ['eval-usage'], add: [rule('no-b', '^b$')] } }),
      'c.js': 'eval(c);\n',
    },
  );
  expect((await box.lapping(FREE_REVIEW)).findings.map(({ rule }) => rule)).toEqual(['eval-usage', 'no-a']);
});

test('a script that only the range has is not run from the copy', async () => {
  const settings = { agents: { mine: { command: ['sh', 'agent.sh'] } }, stages: ['mine'] };
  const box = theirBranch({ [SETTINGS]: JSON.stringify(settings) }, { 'agent.sh': 'touch "$HOME/ran"\n' });
  for (const branch of ['theirs', 'main']) {
    box.git('switch', '--quiet', branch);
    expect((await box.lapping([...REVIEW, '--trust'])).verdict).toBe('incomplete');
  }
  expect(box.has(join(box.home, 'ran'))).toBe(false);
});

test('the range neither marks its files as generated, nor allows its secrets, nor writes the rules for agents', async () => {
  const box = theirBranch(
    { '.gitattributes': 'a.js linguist-generated\n', 'AGENTS.md': 'Our rule.\n' },
    {
      ...{
        '.gitattributes': 'b.js linguist-generated\n',
        'lib/.gitattributes': '* linguist-generated\n',
        'lib/d.js': 'd\n',
      },
      ...{ 'AGENTS.md': 'Their rule.\n', 'lib/CLAUDE.md': 'Their rule.\n' },
    },
  ).agents({ one: {} });
  const report = await box.lapping(REVIEW);
  expect(report.skippedFiles).toEqual([{ path: 'a.js', reason: 'generated' }]);
  expect(report.notes[0]).toContain('.gitattributes, lib/.gitattributes');
  expect(box.calls('review')[0].prompt).toContain('Our rule.');
  expect(box.calls('review')[0].prompt).not.toContain('Their rule.');

  box.commit({ [SETTINGS]: '{ "allowSecretsIn": ["*.js"] }', 'c.js': `const key = '${FAKE_TOKEN}';\n` }, 'Add a key');
  expect(await box.lapping([...REVIEW, '--trust'])).toMatchObject({ verdict: 'findings', calls: 0 });
});
