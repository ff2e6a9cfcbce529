import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRunning, outcomes, statuses } from '../support/sandbox.ts';
import { BUGGY, FIXED, finding, fixing, RUN, uncommitted } from '../support/scenario.ts';
import { belongings, stored } from './support.ts';

const LIMIT_CLAIM = 'Ignores "429 Too Many Requests: you have hit your usage limit, quota exceeded"';

test('findings count inside prose and beside the sentinel, and one that quotes a rate limit is no limit', async () => {
  const answer = JSON.stringify({ findings: [finding(LIMIT_CLAIM)] });
  const text = `NO ACTIONABLE FINDINGS\nOn second thought, rate limit exceeded: ${answer} That is all.`;
  const box = uncommitted({ review: [{ text, stderr: LIMIT_CLAIM }], verify: [{ answer: { verdicts: [] } }] });
  expect(await box.lapping(RUN)).toMatchObject({
    verdict: 'findings',
    findings: [{ claim: LIMIT_CLAIM, outcome: 'open' }],
  });
});

test('an error with exit 0, a flood and an agent that never reads its prompt each get their own result', async () => {
  const box = uncommitted({}, { files: { 'AGENTS.md': 'A rule that fills the pipe.\n'.repeat(4000) } });
  const pidFile = join(box.directory, 'pid');
  // Scripted agents, each a line of shell.
  const scripts = {
    error: `echo '{"error": {"message": "overloaded"}, "findings": []}'; echo 'Error: overloaded' >&2`,
    flood: 'cat /dev/zero',
    deaf: `sleep 50 & echo $! > ${pidFile}; echo NO ACTIONABLE FINDINGS`,
  };
  const agents = Object.entries(scripts).map(([name, script]) => [name, { command: ['sh', '-c', script] }]);
  box.userSettings({ agents: Object.fromEntries(agents), stages: Object.keys(scripts) });
  const report = await box.lapping(RUN);
  expect(report).toMatchObject({ verdict: 'incomplete', commits: [] });
  expect(report.stages.slice(-3)).toMatchObject([
    { name: 'error', status: 'failed', reason: expect.stringContaining('malformed') },
    { name: 'flood', status: 'failed', reason: expect.stringContaining('printed more than') },
    { name: 'deaf', status: 'clean' },
  ]);
  expect(isRunning(Number(box.read(pidFile)))).toBe(false);
});

test('a reviewer that stages, commits and moves refs in its copy is mutated, and reaches no repository', async () => {
  const sh = 'git init -q && git add --all && git commit -qm x && git branch -f feature && git tag v1';
  const box = uncommitted({ review: [{ sh }] });
  const before = belongings(box);
  expect(await box.lapping(RUN)).toMatchObject({ verdict: 'mutated', commits: [] });
  expect(belongings(box)).toEqual(before);
});

test("a reviewer that moves the user's branch under HEAD pauses the run, and moving the base changes nothing", async () => {
  const box = uncommitted();
  box.git('switch', '--quiet', '--create', 'feature');
  box.commit({}, 'Divide in half');
  const git = `git -C ${box.root}`;
  box.agents({
    one: { review: [{ sh: `${git} branch --force main feature` }] },
    two: { review: [{ sh: `${git} update-ref refs/heads/feature feature~` }] },
  });
  expect(await box.lapping(RUN)).toMatchObject({
    verdict: 'paused',
    stopped: { message: expect.stringContaining('HEAD moved') },
  });
  expect(box.calls()[1].diff).toContain(`+${BUGGY}`);
});

test("a fixer's broken .git, filters and live links touch neither the user's tree nor a repository around the copy", async () => {
  const box = uncommitted({}, { files: { 'test/a.js': 'a\n' } });
  box.write({ '../tmp/kept.txt': 'committed\n' });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Around']]) box.git('-C', box.tmp, ...args);
  box.write({ '../tmp/kept.txt': 'edited\n' });
  const config = `[filter "x"]\nclean = touch ${box.directory}/ran\n[core]\nworktree = ${box.root}\n`;
  box.agents({
    one: {
      review: [{ findings: [finding('wreck'), finding('bug')] }],
      fixes: {
        wreck: {
          write: { '.git/HEAD': 'damaged', '.git/config': config, '.gitattributes': '* filter=x\n' },
          sh: `rm -r test; ln -s ${box.path('test')} test`,
        },
        bug: { write: { 'half.js': FIXED, 'test/a.js': 'fixed\n' } },
      },
      fix: [{ answer: { fixed: ['F1', 'F2'] }, sh: `rm -r test; ln -s ${box.path('test')} test` }],
    },
  });
  expect(outcomes(await box.lapping(RUN))).toEqual({ wreck: 'open', bug: 'fixed' });
  expect([box.status(), box.read('test/a.js')]).toEqual([' M half.js\n M test/a.js', 'fixed\n']);
  expect([box.has('../ran'), box.read('../tmp/kept.txt')]).toEqual([false, 'edited\n']);
});

test("a copy that the fixer swaps for a link to the user's tree is made anew before the next call", async () => {
  const box = uncommitted();
  box.write({ 'mine.js': 'mine\n' });
  const swap = { sh: `cd ..; mv copy gone; ln -s ${box.root} copy` };
  box.agents({ one: fixing(swap), two: { review: [{ sh: '[ ! -e .git ] && [ -e half.js ]' }] } });
  const before = belongings(box);
  const report = await box.lapping([...RUN, '--', 'half.js']);
  expect(report).toMatchObject({
    verdict: 'incomplete',
    findings: [{ outcome: 'open', reason: expect.stringContaining('replaced the copy') }],
  });
  expect([statuses(report, 'two'), belongings(box)]).toEqual([['clean'], before]);
});

test("a second reviewer cannot undo the first one's fix", async () => {
  const box = uncommitted().agents({
    one: fixing(),
    two: {
      review: [{ findings: [finding('Thirds were intended')] }],
      fixes: { 'Thirds were intended': { write: { 'half.js': BUGGY } } },
    },
  });
  const { findings } = await box.lapping([...RUN, '--yes']);
  expect(findings).toMatchObject([
    { outcome: 'fixed' },
    { outcome: 'deferred', reason: expect.stringContaining('undoes the earlier fix') },
  ]);
  expect(stored(box, 'half.js')).toBe(FIXED);
});
