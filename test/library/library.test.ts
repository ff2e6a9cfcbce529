import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { building, verdicts } from '../build/support.ts';
import { BIN, isRunning } from '../support/sandbox.ts';
import { BUGGY, committed, FIXED, finding, fixing, uncommitted } from '../support/scenario.ts';

const ENTRY = pathToFileURL(join(BIN, '../index.js')).href;
const OPTIONS = JSON.stringify({ goal: 'Halve numbers', message: 'Halve numbers' });

/** Runs a program that has the built library as `lapping`, outside the repository, and returns what it returns. */
async function program(box, body, env = {}) {
  const source = `import * as lapping from ${JSON.stringify(ENTRY)};
    const cwd = ${JSON.stringify(box.root)};
    const result = await (async () => { ${body} })();
    console.log(JSON.stringify(result));`;
  const options = { cwd: box.home, env: { ...box.env, ...env }, extendEnv: false };
  const { stdout, stderr } = await execa(process.execPath, ['--input-type=module', '--eval', source], options);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

test('finish fixes and commits, and gives the report and the events that were stored', async () => {
  const box = uncommitted(fixing());
  const { report, events, areValid, handlers } = await program(
    box,
    `const events = [];
    const report = await lapping.finish({ cwd, ...${OPTIONS}, onEvent: (event) => events.push(event) });
    const areValid = [lapping.reportSchema.safeParse(report), ...events.map((event) => lapping.eventSchema.safeParse(event))]
      .every(({ success }) => success);
    return { report, events, areValid, handlers: process.listenerCount('SIGINT') };`,
  );
  expect([report.verdict, box.read('half.js'), box.status(), areValid, handlers]).toEqual(['pass', FIXED, '', true, 0]);
  const { exitCode, stderr, state, ...shown } = await box.lapping(['show']);
  expect(report).toEqual(shown);
  expect(events[0]).toMatchObject({ type: 'run-started', run: report.run });
  expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(['reviewed', 'landed', 'committed']));
  expect(events.at(-1)).toMatchObject({ type: 'run-stopped', verdict: 'pass' });
});

test('review takes a range, paths and a threshold, and changes nothing', async () => {
  const box = committed({ review: [{ findings: [finding('bug', { severity: 'minor' })] }] });
  box.commit({ 'other.js': 'export {};\n' }, 'Add another');
  const before = box.state();
  const reports = await program(
    box,
    `const options = { cwd, range: 'main..HEAD', paths: ['half.js'], goal: 'Halve' };
    return [await lapping.review(options), await lapping.review({ ...options, failOn: 'minor' })];`,
  );
  expect(reports.map(({ verdict, summary }) => [verdict, summary.filesReviewed])).toEqual([
    ['pass', 1],
    ['findings', 1],
  ]);
  expect(box.state()).toEqual(before);
});

test('a call without options takes the current folder', async () => {
  const box = committed({ review: [{ findings: [finding('bug')] }] });
  const report = await program(box, 'process.chdir(cwd); return lapping.review();');
  expect([report.verdict, report.findings.map(({ claim }) => claim)]).toEqual(['findings', ['bug']]);
});

test('a call keeps the options that it was given, whatever becomes of the object', async () => {
  const box = uncommitted(fixing());
  const head = box.head();
  const report = await program(
    box,
    `const options = { cwd, ...${OPTIONS}, commit: false, paths: ['half.js'] };
    const finishing = lapping.finish(options);
    options.commit = true;
    options.paths.pop();
    return finishing;`,
  );
  expect([report.verdict, box.head()]).toEqual(['pass', head]);
});

test('build builds a requirement, and leaves it uncommitted when told to', async () => {
  const box = building();
  const head = box.head();
  const report = await program(box, `return lapping.build({ cwd, requirement: 'Make half() halve', commit: false });`);
  expect([report.verdict, verdicts(report), box.read('half.js'), box.head()]).toEqual(['pass', ['PASS'], FIXED, head]);
});

test('a paused run is resumed', async () => {
  const box = uncommitted(fixing());
  const [paused, resumed] = await program(
    box,
    `const paused = await lapping.finish({ cwd, ...${OPTIONS}, maxCalls: 1 });
    return [paused, await lapping.resume({ cwd, run: paused.run, maxCalls: 10 })];`,
  );
  expect([paused.verdict, resumed.verdict, resumed.run]).toEqual(['paused', 'pass', paused.run]);
});

test('an abort ends the agent, and leaves a run that resumes', async () => {
  const box = uncommitted();
  const pid = join(box.directory, 'pid');
  box.agents({
    one: { review: [{ sh: `[ -e ${pid} ] || { echo $$ > ${pid}.new; mv ${pid}.new ${pid}; sleep 600; }` }] },
  });
  const report = await program(
    box,
    `const { existsSync } = await import('node:fs');
    const controller = new AbortController();
    const timer = setInterval(() => existsSync(${JSON.stringify(pid)}) && controller.abort(), 20);
    return lapping.finish({ cwd, ...${OPTIONS}, signal: controller.signal }).finally(() => clearInterval(timer));`,
  );
  expect(report).toMatchObject({ stopped: { kind: 'interrupted' }, commits: [] });
  expect(report.verdict).not.toBe('pass');
  expect(isRunning(Number(box.read(pid)))).toBe(false);
  expect(box.read('half.js')).toBe(BUGGY);
  box.agents({ one: {} });
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
});

test('a listener that throws or edits its events cannot harm the run', async () => {
  const box = uncommitted(fixing());
  const message = await program(
    box,
    `const onEvent = (event) => {
      if (event.type === 'reviewed') event.findings.length = 0;
      if (event.type === 'landing-intended') throw new Error('from the listener');
    };
    return lapping.finish({ cwd, ...${OPTIONS}, onEvent }).catch((error) => error.message);`,
  );
  expect([message, box.read('half.js')]).toEqual(['from the listener', FIXED]);
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
});

test('two runs in one process keep to the lock, and to their own repositories', async () => {
  const [box, other] = [uncommitted(fixing()), uncommitted()];
  const reports = await program(
    box,
    `return Promise.all([cwd, cwd, ${JSON.stringify(other.root)}].map((cwd, index) =>
      lapping.finish({ cwd, ...${OPTIONS}, stages: index === 2 ? ['rules'] : undefined })));`,
  );
  expect(reports.map(({ verdict }) => verdict).sort()).toEqual(['error', 'pass', 'pass']);
  expect(reports.find(({ error }) => error).error.message).toContain('holds the lock');
  expect([box.read('half.js'), other.read('half.js'), other.status()]).toEqual([FIXED, BUGGY, '']);
});

describe('a call that is refused resolves to an error report, and changes nothing', () => {
  test.each([
    [`finish({ cwd, comit: false })`, '"comit" is not an option'],
    [`finish({ cwd, dryRun: true })`, '"dryRun" is not an option'],
    [`finish({ cwd, commit: 'false' })`, '"commit" must be true or false'],
    [`finish({ cwd, goal: {} })`, '"goal" must be text'],
    [`finish({ cwd, paths: 'half.js' })`, '`paths` must be a list'],
    [`finish({ cwd, paths: [] })`, '`paths` is empty'],
    [`finish({ cwd, maxCalls: -1 })`, 'whole number'],
    [`finish({ cwd, stages: [] })`, 'must not be empty'],
    [`finish({ cwd, staged: true, uncommitted: true })`, 'cannot be used with'],
    [`review({ cwd, failOn: 'high' })`, 'Allowed choices'],
    [`review({ cwd, base: '--output=x' })`, '--output=x'],
    [`finish({ cwd: '/no/such/folder' })`, 'is not a folder'],
    [`resume({ cwd })`, 'no run'],
    [`review(null)`, 'one object of options'],
    [`build()`, 'one object of options'],
    [`finish(true)`, 'one object of options'],
    [`build('Make half() halve')`, 'one object of options'],
  ])('%s', async (call, message) => {
    const box = committed();
    const before = box.state();
    const report = await program(box, `return lapping.${call};`);
    expect([report.verdict, report.error.message]).toEqual(['error', expect.stringContaining(message)]);
    expect([box.state(), box.calls()]).toEqual([before, []]);
  });
});

test('an agent that lapping started cannot start it through the library', async () => {
  const { INSIDE_AGENT_VARIABLE } = await import('../../src/agents/launch.ts');
  const report = await program(uncommitted(), 'return lapping.review({ cwd });', { [INSIDE_AGENT_VARIABLE]: '1' });
  expect(report.error.message).toContain('cannot start lapping again');
});
