import { describe, expect, test } from 'vitest';
import {
  BUGGY,
  committed,
  FIXED,
  finding,
  fixing,
  numberedLines,
  RUN,
  Scenario,
  uncommitted,
} from '../support/scenario.ts';
import { KEYS, openTerminal } from '../support/terminal.ts';

const { enter, down, left, space, interrupt } = KEYS;

describe('before the final commit, each fix is shown beside its finding', () => {
  const mine = numberedLines(30, { 2: 'top bug', 28: 'bottom bug' });

  async function twoFixes() {
    const box = new Scenario({ 'half.js': numberedLines(30) }).agents({
      one: {
        review: [{ findings: [finding('Top is wrong', { line: 2 }), finding('Bottom is wrong', { line: 28 })] }],
        fixes: {
          'Top is wrong': { replace: [['half.js', 'top bug', 'top fixed']] },
          'Bottom is wrong': { replace: [['half.js', 'bottom bug', 'bottom fixed']] },
        },
      },
    });
    box.write({ 'half.js': mine });
    const terminal = openTerminal(box, RUN);
    await terminal.answer('Commit the change with 2 fixes?');
    expect(terminal.text()).toMatch(/half.js:2 Top is wrong.*\+top fixed.*half.js:28 Bottom is wrong.*\+bottom fixed/s);
    return { box, terminal };
  }

  test('commit', async () => {
    const { box, terminal } = await twoFixes();
    await terminal.answer('', enter);
    expect(await terminal.exitCode()).toBe(0);
    expect(box.git('show', 'HEAD:half.js')).toBe(numberedLines(30, { 2: 'top fixed', 28: 'bottom fixed' }).trim());
  });

  test('an edit made while the question is open pauses the run, and nothing is committed', async () => {
    const { box, terminal } = await twoFixes();
    const head = box.head();
    box.write({ 'late.js': 'typed\n' });
    await terminal.answer('', enter);
    await terminal.answer('The repository changed during the run');
    expect(await terminal.exitCode()).not.toBe(0);
    expect(box.head()).toBe(head);
  });

  test('pick', async () => {
    const { box, terminal } = await twoFixes();
    await terminal.answer('', down, enter);
    await expect.poll(terminal.text).toContain('Keep which fixes?');
    await terminal.answer('', space, enter);
    expect(await terminal.exitCode()).toBe(0);
    expect(box.read('half.js')).toBe(numberedLines(30, { 2: 'top bug', 28: 'bottom fixed' }));
    expect(box.status()).toBe('');
    expect(terminal.text()).toContain('you left its fix out');
    const [commit] = (await box.lapping(['verify', 'HEAD~..HEAD'])).commits;
    expect(commit.reason).toContain('no reviewer read that combination');
  });

  test('leave', async () => {
    const { box, terminal } = await twoFixes();
    await terminal.answer('', down, down, enter);
    expect(await terminal.exitCode()).toBe(0);
    expect([box.status(), box.read('half.js').includes('top fixed')]).toEqual([' M half.js', true]);
    expect(terminal.text()).toMatch(/Trailers for your commit\s+Assisted-by/);
  });

  test('discard', async () => {
    const { box, terminal } = await twoFixes();
    await terminal.answer('', down, down, down, enter);
    expect(await terminal.exitCode()).toBe(10);
    expect([box.status(), box.read('half.js')]).toEqual([' M half.js', mine]);
  });

  test('discard, then reopen: only the new fix is shown', async () => {
    const { box, terminal } = await twoFixes();
    await terminal.answer('', down, down, down, enter);
    await terminal.exitCode();
    const again = openTerminal(box, ['resume', '--decide', 'F1=reopen', '--decide', 'F2=dismiss:intended']);
    await again.answer('Commit the change with 1 fix?', enter);
    expect(await again.exitCode()).toBe(0);
    expect(again.text()).not.toContain('bottom fixed');
  });

  test.each([
    ['Ctrl-C', interrupt],
    ['Ctrl-D', '\u0004'],
  ])('%s commits nothing, and can be resumed', async (_, key) => {
    const { box, terminal } = await twoFixes();
    await terminal.answer('', key);
    expect(await terminal.exitCode()).toBe(130);
    expect(box.status()).toBe(' M half.js');
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
  });
});

test('progress shows the stage, the round and the time; Ctrl-C during a call is exit 130', async () => {
  const terminal = openTerminal(uncommitted({ review: [{ sh: 'sleep 50' }] }), RUN);
  await terminal.answer('one round 1/2: one (one-1) is reviewing 0:01', interrupt);
  expect(await terminal.exitCode()).toBe(130);
  expect(terminal.text()).toContain('lapping resume');
});

test.each([
  [{}, true],
  [{ NO_COLOR: '1' }, false],
])('with %o, colour is %s', async (env, isColoured) => {
  const terminal = openTerminal(uncommitted(fixing()), RUN, env);
  await terminal.answer('Commit the change', enter);
  expect(await terminal.exitCode()).toBe(0);
  expect(/\[(3\d|9\d)m/.test(terminal.raw())).toBe(isColoured);
});

test('an unknown purpose and an unknown base are asked for', async () => {
  const box = new Scenario({ 'half.js': '' }).agents({ one: {} });
  box.commit({ 'half.js': BUGGY }, 'wip');
  const terminal = openTerminal(box, []);
  await terminal.answer('Which ref', 'HEAD~1', enter);
  await terminal.answer('What is this change for?', 'Halve things', enter);
  expect(await terminal.exitCode()).toBe(0);
  expect(box.calls('review')[0].contract.goal).toBe('Halve things');
});

test('untracked files are asked about once, and the answer is remembered', async () => {
  const box = uncommitted();
  box.write({ 'notes.txt': 'notes\n', 'wanted.js': 'wanted\n' });
  const first = openTerminal(box, [...RUN, '--no-commit']);
  await first.answer('Which untracked files', space, enter);
  expect(await first.exitCode()).toBe(0);
  expect(box.isStored('notes.txt')).toBe(false);
  expect(await openTerminal(box, [...RUN, '--no-commit', '--no-cache']).exitCode()).toBe(0);
  expect(box.calls().map(({ files }) => files)).toEqual([
    ['half.js', 'wanted.js'],
    ['half.js', 'wanted.js'],
  ]);
});

test('trust and a stretching fix are asked about; a post-commit fix is shown and committed', async () => {
  const box = committed(fixing({ write: { 'half.js': FIXED, 'other.js': 'new\n' } }), {
    files: { '.lapping.jsonc': '{ "checks": ["true"] }' },
  });
  const terminal = openTerminal(box, []);
  await terminal.answer('Trust it', left, enter);
  await terminal.answer('Widen (recommended)', enter);
  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.text()).toContain('run `true` as a check');
  expect(box.committedPaths()).toEqual(['half.js', 'other.js']);
});

test('--yes never prompts', async () => {
  const box = uncommitted(fixing());
  box.write({ 'new.js': 'new\n' });
  expect(await openTerminal(box, [...RUN, '--yes']).exitCode()).toBe(0);
  expect(box.status()).toBe('');
});

describe("a round's stretching fixes are shown together, with their rules and patches, and asked about once", () => {
  async function asked() {
    const box = uncommitted({
      review: [{ findings: [finding('grave'), finding('slight', { severity: 'minor' })] }],
      fixes: { grave: { write: { 'a.js': 'for grave\n' } }, slight: { write: { 'b.js': 'for slight\n' } } },
    });
    const terminal = openTerminal(box, [...RUN, '--no-commit']);
    await terminal.answer('2 fixes outgrow the contract');
    expect(terminal.text()).toMatch(
      /\+for grave.*touches a.js.*Recommended: widen.*\+for slight.*touches b.js.*Recommended: defer/s,
    );
    return { box, terminal };
  }

  test('one key takes the recommendations', async () => {
    const { box, terminal } = await asked();
    await terminal.answer('', enter);
    expect(await terminal.exitCode()).toBe(0);
    expect([box.has('a.js'), box.has('b.js')]).toEqual([true, false]);
  });

  test('or each is answered, or dismissed with a reason', async () => {
    const { box, terminal } = await asked();
    await terminal.answer('', down, down, enter);
    await expect.poll(terminal.text).toContain('The fix for F1 outgrows');
    await terminal.answer('', down, down, down, enter);
    await expect.poll(terminal.text).toContain('Why dismiss F1?');
    await terminal.answer('', 'as designed', enter);
    await expect.poll(terminal.text).toContain('The fix for F2 outgrows');
    await terminal.answer('', down, down, enter);
    expect(await terminal.exitCode()).toBe(0);
    expect([box.has('a.js'), box.has('b.js')]).toEqual([false, true]);
    expect(terminal.text()).toContain('dismissed: as designed');
  });
});

test.each([
  ['yes', [enter], [{ run: 'make test', status: 'green' }]],
  ['no', [down, enter], []],
])('the detected test command is offered once, and a %s holds for later runs', async (_, keys, checks) => {
  const box = uncommitted({}, { files: { Makefile: 'test:\n' } });
  box.write({ '../bin/make': '#!/bin/sh\n' }, 0o755);
  const args = [...RUN, '--no-commit'];
  expect((await box.lapping(args)).checks).toEqual([]);
  const first = openTerminal(box, args);
  await first.answer('Run `make test` after each fix', ...keys);
  expect(await first.exitCode()).toBe(0);
  expect(await openTerminal(box, args).exitCode()).toBe(0);
  expect((await box.lapping(args)).checks).toMatchObject(checks);
});
