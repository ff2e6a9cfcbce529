import { expect, test, vi } from 'vitest';
import { outcomes } from '../support/sandbox.ts';
import { BUGGY, FIXED, finding, fixing, RUN, uncommitted } from '../support/scenario.ts';

const check = (word) => `case "$(cat half.js)" in *'${word}'*) exit 1;; esac`;

test('a Done when command that fails gives findings', async () => {
  const box = uncommitted();
  box.write({ '../contract.md': `## Goal\nHalve\n## Done when\n- \`$ ${check('/ 3')}\`\n` });
  expect(await box.lapping(['--contract', '../contract.md'])).toMatchObject({
    verdict: 'findings',
    commits: [],
    checks: [{ status: 'red', isDoneWhen: true }],
  });
});

test("a check that was red before is reported as such, and the user's later edits do not change that", async () => {
  const box = uncommitted(fixing(), { settings: { checks: ['exit 1'] } });
  await box.lapping([...RUN, '--max-calls', '3']);
  box.write({ 'other.js': 'other\n' });
  expect(await box.lapping(['resume', '--max-calls', '9'])).toMatchObject({
    verdict: 'pass',
    findings: [{ outcome: 'fixed' }],
    checks: [{ status: 'red', wasRedBefore: true }],
  });
  expect([box.read('half.js'), box.calls('fix').length]).toEqual([FIXED, 1]);
});

test("a check that the user's own edit turns red during the run is newly red, and the edit stays", async () => {
  const box = uncommitted(fixing(), { settings: { checks: [check('BROKEN')] } });
  await box.lapping([...RUN, '--max-calls', '3']);
  box.write({ 'half.js': `${FIXED}BROKEN\n` });
  expect(await box.lapping(['resume', '--max-calls', '9'])).toMatchObject({
    verdict: 'findings',
    checks: [{ status: 'red', wasRedBefore: false }],
  });
  expect(box.read('half.js')).toBe(`${FIXED}BROKEN\n`);
});

test('each check runs in its folder, for its paths, after each landing or once at the end', async () => {
  const log = (name) => `echo ${name} $(basename "$PWD") >> "$HOME/ran"`;
  const checks = [
    { run: log('each'), cwd: 'web' },
    { run: log('final'), when: 'final' },
    { run: log('tests'), paths: ['test/**'] },
    { run: log('never'), paths: ['web/**'] },
  ];
  const box = uncommitted(twoRounds({ 'half.js': FIXED }, { 'test/a.js': 'a\n' }), {
    files: { 'web/a.js': '' },
    settings: { checks },
  });
  box.write({ '../c.md': `# Goal\nHalve\n# Done when\n- \`$ ${log('done')}\` (final, cwd: web)\n` });
  expect((await box.lapping(['--contract', '../c.md', '-m', 'Halve'])).verdict).toBe('pass');
  expect(box.read('../home/ran')).toBe('each web\neach web\ntests repo\nfinal repo\ndone web\n');
});

test('a check whose folder does not exist is an error, not an old failure', async () => {
  const box = uncommitted({}, { settings: { checks: [{ run: 'true', cwd: 'wbe' }] } });
  expect(await box.lapping(RUN)).toMatchObject({
    verdict: 'error',
    error: { message: expect.stringContaining('wbe') },
  });
});

test('what a check writes anew each time neither joins the next run nor pauses it for ever', async () => {
  const box = uncommitted(
    {},
    { files: { stamp: '0\n' }, settings: { checks: ['echo $$ > junit.xml; echo $$ > stamp'] } },
  );
  for (const content of [BUGGY, FIXED]) {
    box.write({ 'half.js': content });
    expect((await box.lapping(RUN)).verdict).toBe('paused');
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
    expect(box.status()).toBe(' M stamp\n?? junit.xml');
  }
});

test('a check that times out makes the run incomplete; one for other paths does not run', async () => {
  const checks = [
    { run: 'sleep 60', timeoutSeconds: 0.2 },
    { run: 'exit 1', paths: ['web/**'] },
  ];
  expect(await uncommitted({}, { settings: { checks } }).lapping(RUN)).toMatchObject({
    verdict: 'incomplete',
    checks: [{ status: 'timed-out' }],
  });
});

test("a check's own files are never adopted, and one that rewrites a tracked file pauses the run once", async () => {
  const box = uncommitted({}, { settings: { checks: [`echo x > junit.xml; echo '${FIXED.trim()}' > half.js`] } });
  expect(await box.lapping(RUN)).toMatchObject({ verdict: 'paused', stopped: { kind: 'changed' } });
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
  expect(box.status()).toBe('?? junit.xml');
});

function twoRounds(first, second) {
  return {
    review: [{ findings: [finding('first')] }, { findings: [finding('second')] }],
    fixes: { first: { write: first }, second: { write: second } },
  };
}

test('an old failure excuses nothing once the check has been green', async () => {
  const box = uncommitted(twoRounds({ 'half.js': FIXED }, { 'half.js': `${FIXED}// n / 3\n` }), {
    settings: { checks: [check('/ 3')] },
  });
  expect(outcomes(await box.lapping(RUN))).toEqual({ first: 'fixed', second: 'open' });
  expect(box.read('half.js')).toBe(FIXED);
});

test('a check that only a later fix calls for can be red before too', async () => {
  const box = uncommitted(twoRounds({ 'half.js': FIXED }, { 'test/a.js': 'a\n' }), {
    settings: { checks: [{ run: 'exit 1', paths: ['test/**'] }] },
  });
  expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', checks: [{ wasRedBefore: true }] });
});

test('a check that repairs a fix is not taken as green for the unrepaired one', async () => {
  const script = {
    review: [{}, { findings: [finding('bug')] }],
    fixes: { bug: { write: { 'half.js': `${FIXED}BROKEN\n` } } },
  };
  const box = uncommitted(script, {
    settings: { checks: ['sed /BROKEN/d half.js > ../repaired; cp ../repaired half.js'] },
  });
  box.write({ 'half.js': `${BUGGY}BROKEN\n` });
  expect((await box.lapping(RUN)).verdict).toBe('paused');
  expect((await box.lapping(['resume'])).verdict).toBe('paused');
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
  expect(box.git('show', 'HEAD:half.js')).toBe(FIXED.trim());
});

test("an interrupted check's output is not adopted, and source written meanwhile is left out of that run only", async () => {
  const box = uncommitted(
    {},
    { settings: { checks: ['[ -e out.log ] || { echo x > feature.js; echo x > out.log; sleep 50; }'] } },
  );
  const running = box.spawn(RUN);
  await vi.waitFor(() => expect(box.has('out.log')).toBe(true), 30_000);
  running.kill('SIGINT');
  await running;
  await box.lapping(['resume']);
  expect(box.committedPaths()).toEqual(['half.js']);
  await box.lapping(RUN);
  expect(box.committedPaths()).toEqual(['feature.js']);
});
