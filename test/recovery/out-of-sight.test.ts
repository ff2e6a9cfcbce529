import { readdirSync, statSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { held, SOON } from '../mcp/support.ts';
import { isRunning } from '../support/sandbox.ts';
import { FIXED, finding, RUN } from '../support/scenario.ts';

const LOCK = '.git/lapping/lock';

/** Rewrites a run's records as a process in a sandbox would have left them: its number is no one's out here. */
function moveOutOfSight(box) {
  const inside = (folder, rest = '') => readdirSync(box.path(folder)).map((name) => `${folder}/${name}${rest}`);
  const files = [LOCK, ...inside('.git/lapping/runs', '/driver.json'), ...inside('.git/lapping/children')];
  const elsewhere = { pid: 2 ** 30, namespace: 'pid:[1]' };
  for (const file of files) {
    const record = JSON.parse(box.read(file));
    Object.assign(record.owner ?? record, elsewhere);
    box.write({ [file]: JSON.stringify(record) });
  }
  return files.map((file) => box.path(file));
}

function silence(files) {
  const longAgo = new Date(Date.now() - 120_000);
  for (const file of files) utimesSync(file, longAgo, longAgo);
}

test('a run that cannot be looked up keeps its lock and its agent for as long as its heart beats', async () => {
  const box = held();
  const first = box.spawn(RUN);
  const reviewer = await box.reviewer();
  const files = moveOutOfSight(box);
  silence(files);
  await expect.poll(() => files.every((file) => Date.now() - statSync(file).mtimeMs < 60_000), SOON).toBe(true);

  for (const command of [RUN, ['resume'], ['undo']])
    expect((await box.lapping(command)).error).toMatchObject({
      message: expect.stringContaining('holds the lock'),
      suggestion: expect.stringContaining('another sandbox'),
    });
  expect([(await box.lapping(['status'])).state, isRunning(reviewer)]).toEqual(['running', true]);

  first.kill('SIGKILL');
  await first;
  silence(files);
  expect((await box.lapping(['status'])).state).toBe('killed');
  box.letGo();
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
});

test("a run that wakes to find its lock taken lands nothing, and leaves the other's lock alone", async () => {
  const box = held({ findings: [finding('bug')] }, { fixes: { bug: { write: { 'half.js': FIXED } } } });
  const first = box.lapping(RUN);
  await box.reviewer();
  const before = box.state();
  const others = JSON.stringify({ ...JSON.parse(box.read(LOCK)), pid: process.pid });
  box.write({ [LOCK]: others });
  box.letGo();
  expect(await first).toMatchObject({ exitCode: 2, error: { message: expect.stringContaining('lost its lock') } });
  expect([box.state(), box.read(LOCK)]).toEqual([before, others]);
});

test('a run that was resumed by another while it slept adds nothing to the journal', async () => {
  const box = held();
  const first = box.spawn(RUN);
  await box.reviewer();
  first.kill('SIGSTOP');
  onTestFinished(() => void first.kill('SIGKILL'));
  silence(moveOutOfSight(box));
  box.letGo();
  const { run, verdict } = await box.lapping(['resume']);
  const journal = `.git/lapping/runs/${run}/journal.jsonl`;
  const before = [box.state(), box.read(journal)];
  first.kill('SIGCONT');
  expect([verdict, (await first).exitCode]).toEqual(['pass', 2]);
  expect([box.state(), box.read(journal)]).toEqual(before);
});
