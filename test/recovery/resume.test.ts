import { readdirSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { expect, test, vi } from 'vitest';
import { holdUp, killAt } from '../support/kill.ts';
import { isRunning } from '../support/sandbox.ts';
import { BUGGY, FIXED, finding, fixing, GOAL, RUN, uncommitted } from '../support/scenario.ts';

const roles = (box) => box.calls().map(({ role }) => role);
const TWO_FILES = { write: { 'half.js': FIXED, 'test/half.js': 'test\n' } };

test.each([
  ['an agent', (sh) => [{ review: [{ sh }] }, {}]],
  ['a check', (sh) => [fixing(), { checks: [`[ -e ../held ] || { ${sh}; }`] }]],
])('%s that SIGKILL left running is ended by the next run, with the daemon that it started', async (_, arrange) => {
  const box = uncommitted();
  box.addProgram('setsid');
  const hold = holdUp(box);
  const daemon = `setsid sh -c 'cd /; echo $$ > ${box.path('../daemon')}; exec sleep 120' > /dev/null 2>&1 &`;
  const [script, settings] = arrange(`${daemon} ${hold.sh}`);
  box.agents({ one: script }, settings);
  const running = box.spawn(RUN);
  const child = await hold.reached();
  await vi.waitFor(() => expect(box.read('../daemon')).toMatch(/\d\n/), 30_000);
  const orphans = [child, Number(box.read('../daemon'))];
  running.kill('SIGKILL');
  await running;
  expect(orphans.map(isRunning)).toEqual([true, true]);
  expect((await box.lapping(RUN)).verdict).toBe('pass');
  expect(orphans.map(isRunning)).toEqual([false, false]);
});

test('a process that merely has the number of a dead agent is left alone', async () => {
  const box = uncommitted();
  const owner = { host: hostname(), pid: process.pid, started: 'long ago' };
  const record = { formatVersion: 1, owner, leader: { pid: process.pid, started: 'long ago' } };
  box.write({ '.git/lapping/children/token': JSON.stringify(record) });
  expect((await box.lapping(RUN)).verdict).toBe('pass');
  expect(readdirSync(box.path('.git/lapping/children'))).toEqual([]);
});

test('the hook of a killed run is waited for, and its commit is not made twice', async () => {
  const box = uncommitted(fixing());
  const hold = holdUp(box);
  box.hook('pre-commit', `${hold.sh}; echo "it can still print"`);
  const running = box.spawn(RUN);
  await hold.reached();
  running.kill('SIGKILL');
  await running;
  const resumed = box.spawn(['resume']);
  resumed.stderr.on('data', (text) => String(text).includes('Waiting for the commit') && hold.release());
  expect((await resumed).exitCode).toBe(0);
  expect([box.git('rev-list', '--count', 'HEAD'), box.status()]).toEqual(['2', '']);
});

test('Ctrl-C in a hook that has set edits aside costs none of them', async () => {
  const box = uncommitted({}, { files: { 'other.js': 'a\n' } });
  const hold = holdUp(box);
  box.write({ 'other.js': 'unstaged work\n' });
  box.hook('pre-commit', `git checkout -- other.js; ${hold.sh}`);
  const running = box.spawn([...RUN, '--', 'half.js'], { detached: true });
  await hold.reached();
  process.kill(-running.pid, 'SIGINT');
  expect([(await running).exitCode, box.read('other.js')]).toEqual([130, 'unstaged work\n']);
});

test('a new run repairs a half-landed fix before it looks at the change', async () => {
  const box = uncommitted(fixing(TWO_FILES));
  await killAt(box, 'rename half.js #1', RUN);
  expect(box.has('test/half.js')).toBe(false);
  const report = await box.lapping(RUN);
  expect(report.notes.join()).toContain('That has been completed');
  expect([report.verdict, box.committedPaths(), box.status()]).toEqual(['pass', ['half.js', 'test/half.js'], '']);
});

test('a new run does not land a fix of which the killed one had written nothing', async () => {
  const box = uncommitted(fixing(TWO_FILES));
  await killAt(box, 'write the partial file #2', RUN);
  await box.lapping([...RUN, '--no-commit', '--no-cache']);
  expect([box.read('half.js'), box.status()]).toEqual([BUGGY, ' M half.js']);
});

test('a malformed answer that was journalled is followed by its one retry, and by no more', async () => {
  const box = uncommitted({ review: [{ text: 'Looks fine' }, { text: 'Still fine' }] });
  await killAt(box, 'call-ended #1', RUN);
  expect((await box.lapping(['resume'])).verdict).toBe('incomplete');
  expect(box.calls().map(({ prompt }) => prompt.includes('malformed'))).toEqual([false, true]);
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
});

test('a kill does not hide that a reviewer changed its copy', async () => {
  const box = uncommitted({ review: [{ write: { 'half.js': FIXED } }] });
  await killAt(box, 'call-ended #1', RUN);
  expect([(await box.lapping(['resume'])).verdict, roles(box)]).toEqual(['mutated', ['review']]);
});

test('a journalled answer is not taken for a review of code that was edited since', async () => {
  const box = uncommitted();
  await killAt(box, 'call-ended #1', RUN);
  box.write({ 'half.js': `${BUGGY}// typed\n` });
  await box.lapping(['resume']);
  expect(box.calls('review').map(({ diff }) => diff.includes('typed'))).toEqual([false, true]);
});

test('paths into a copy that has been wiped still name their files', async () => {
  const box = uncommitted();
  const answer = JSON.stringify({ findings: [finding('bug', { file: 'COPY/half.js' })] });
  const script = `[ "$LAPPING_ROLE" = review ] && echo '${answer}' | sed "s|COPY|$PWD|"`;
  box.userSettings({ agents: { one: { command: ['sh', '-c', script] } }, stages: ['one'] });
  await killAt(box, 'call-ended #1', RUN);
  for (const name of readdirSync(box.tmp)) rmSync(`${box.tmp}/${name}`, { recursive: true });
  expect((await box.lapping(['resume'])).findings).toMatchObject([{ file: 'half.js' }]);
});

test('a paused run goes on after its staged content was replaced and pruned', async () => {
  const box = uncommitted({ review: [{ exit: 75 }] });
  box.git('add', 'half.js');
  await box.lapping(RUN);
  box.write({ 'half.js': FIXED });
  box.git('add', 'half.js');
  box.collectGarbage();
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
});

test('a bare resume takes a paused finish before a later review, and that review once the finish has passed', async () => {
  const box = uncommitted({ review: [{ exit: 75 }, { exit: 75 }, {}, { exit: 75 }] });
  const finish = await box.lapping([...RUN, '--no-commit']);
  await box.lapping(['review', ...GOAL]);
  expect(await box.lapping(['resume'])).toMatchObject({ run: finish.run, verdict: 'pass' });
  const review = await box.lapping(['review', ...GOAL, '--no-cache']);
  expect(await box.lapping(['resume'])).toMatchObject({ run: review.run, verdict: 'pass' });
});

test("a fix that is past a size limit is the fixer's failure, and resume asks for another", async () => {
  const box = uncommitted({ ...fixing(), fix: [{ sh: 'head -c 70000000 /dev/zero > test.bin' }] });
  expect(await box.lapping(RUN)).toMatchObject({
    verdict: 'incomplete',
    findings: [{ reason: expect.stringContaining('64 MB') }],
  });
  expect([(await box.lapping(['resume'])).verdict, box.status()]).toEqual(['pass', '']);
});
