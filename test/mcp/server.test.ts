import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isRunning, Sandbox } from '../support/sandbox.ts';
import { committed, FIXED, finding, fixing, uncommitted } from '../support/scenario.ts';
import { connect } from './client.ts';
import { held, SOON } from './support.ts';

const goal = 'Halve numbers';
const FINISH = { goal, message: goal };
const REVIEW = 'review_code_changes';
const MODERN = { versionNegotiation: { mode: { pin: '2026-07-28' } } };
const ERAS = [
  ['2025', {}],
  ['2026', MODERN],
];

describe('review_code_changes', () => {
  test('is marked read-only, reports progress and findings, and changes nothing', async () => {
    const box = held({ findings: [finding('bug')] });
    const before = box.state();
    const { tools, call } = await connect(box);
    expect(tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name)).toEqual([
      REVIEW,
      'get_run_status',
    ]);
    const progress = [];
    const onprogress = (each) => {
      progress.push(each);
      if (each.message.includes('is reviewing')) box.letGo();
    };
    expect(await call(REVIEW, { goal }, { onprogress })).toMatchObject({
      ...{ state: 'ended', verdict: 'findings', isError: false, summary: { filesReviewed: 1, major: 1 } },
      findings: [{ id: 'F1', file: 'half.js', line: 1, outcome: 'open' }],
      text: expect.stringMatching(/half\.js:1.*FINDINGS: 1 open.*not a pass/s),
    });
    expect(progress.map((each) => each.progress)).toEqual(progress.map((_, index) => index + 1));
    expect(box.state()).toEqual(before);
  });

  test('takes a range or one ref, files and a cap on files', async () => {
    const box = committed();
    box.commit({ 'a.js': 'a\n', 'b.js': 'b\n' }, 'Add two files for the letters');
    box.write({ 'loose.js': 'loose\n' });
    const { call } = await connect(box);
    const reviewed = async (input) => (await call(REVIEW, { goal, ...input })).summary.filesReviewed;
    expect(await reviewed({ refRange: 'main..HEAD' })).toBe(3);
    expect(await reviewed({ refRange: 'HEAD~1' })).toBe(3);
    expect(box.calls('review').at(-1).diff).toContain('loose.js');
    expect(await reviewed({ files: ['a.js'] })).toBe(1);
    expect(await call(REVIEW, { goal, maxFiles: 2 })).toMatchObject({ verdict: 'incomplete', truncated: true });
    expect(await call(REVIEW, { refRange: 'HEAD..HEAD' })).toMatchObject({
      verdict: 'empty',
      next: expect.stringContaining('nothing was reviewed'),
    });
  });

  test('answers a mistake with an error and a suggestion, and serves on', async () => {
    const box = uncommitted();
    const { call } = await connect(box);
    for (const [input, words] of [
      [{ refRange: 'mian..HEAD' }, 'mian'],
      [{ refRange: 'mian' }, 'mian'],
      [{ files: ['../outside.js'] }, 'outside the repository'],
      [{ contract: 'Nothing much' }, 'has no Goal'],
      [{ contract: '## Goal\nHalve', goal }, 'both'],
    ]) {
      const answer = await call(REVIEW, input);
      expect(answer).toMatchObject({
        isError: true,
        verdict: 'error',
        error: { message: expect.stringContaining(words) },
      });
      expect(answer.text).toContain(answer.error.suggestion);
    }
    for (const input of [{ maxFiles: 0 }, { files: [] }, { goal: 'a\0b' }])
      expect(await call(REVIEW, input)).toMatchObject({
        isError: true,
        text: expect.stringContaining(Object.keys(input)[0]),
      });
    expect(box.calls()).toEqual([]);
    expect((await call(REVIEW, { goal })).verdict).toBe('pass');

    const elsewhere = await connect(box, { cwd: box.tmp });
    expect((await elsewhere.call(REVIEW)).error.message).toContain('git repository');
  });

  test('serves another worktree of its repository, and no other repository', async () => {
    const box = uncommitted();
    const linked = join(box.directory, 'linked');
    box.git('worktree', 'add', '--quiet', linked);
    box.write({ [join(linked, 'linked.js')]: 'linked\n' });
    const { call } = await connect(box);
    expect((await call(REVIEW, { goal, worktree: linked })).verdict).toBe('pass');
    expect(box.calls('review').map(({ diff }) => diff)).toEqual([expect.stringContaining('linked.js')]);
    expect((await call(REVIEW, { worktree: new Sandbox().root })).error.message).toContain('not a worktree');
  });
});

describe('arguments stay data', () => {
  test('no argument grants trust, or is read as an option', async () => {
    const box = uncommitted({}, { files: { '.lapping.jsonc': '{ "checks": ["touch ran"] }' } });
    const { call } = await connect(box);
    for (const input of [
      { files: ['--trust'] },
      { goal: '--trust' },
      { message: '--trust' },
      { refRange: 'x --trust' },
    ]) {
      expect(await call('finish_code_changes', input)).toMatchObject({
        error: { message: expect.stringContaining('not trusted') },
        next: expect.stringContaining('show the user'),
      });
    }
    expect((await call('finish_code_changes', { trust: true })).text).toContain('Unrecognized key');
    expect((await call(REVIEW, { refRange: '--output=made..HEAD' })).error.message).toContain('not a ref');
    expect((await call(REVIEW, { refRange: 'HEAD..--output=made' })).error.message).toContain('does not name a commit');
    expect((await call('resume_run', { run: '--help' })).error.message).toContain('no run');
    expect([box.status(), box.calls()]).toEqual([' M half.js', []]);

    expect((await box.spawn(['--trust', '--dry-run', '--goal', goal])).exitCode).toBe(0);
    expect((await call(REVIEW, { goal })).verdict).toBe('pass');
  });

  test('a contract cannot run a command', async () => {
    const box = uncommitted();
    const { call } = await connect(box);
    const contract = '## Goal\nHalve\n\n## Done when\n- `$ touch ran`\n';
    expect((await call('finish_code_changes', { contract })).error.message).toContain('would run `touch ran`');
    expect(box.has('ran')).toBe(false);
  });
});

test.each(ERAS)('a %s client writes the contract, fixes, and widens on its own record', async (_, options) => {
  const box = uncommitted(fixing(), { files: { 'other.js': 'other\n' } });
  const { call } = await connect(box, { options });
  const contract = '## Goal\nHalve numbers\n\n## Non-goals\n- Rounding\n';
  const paused = await call('finish_code_changes', { contract, fixer: 'me', message: '-m is no option here' });
  expect(paused).toMatchObject({
    ...{ verdict: 'paused', contract: { goal, nonGoals: ['Rounding'] }, findings: [{ outcome: 'open' }] },
    next: expect.stringContaining('resume_run'),
  });
  expect(readdirSync(box.tmp).map((name) => join(box.tmp, name))).toEqual([paused.workDirectory]);

  const { run } = paused;
  box.write({ 'half.js': FIXED, 'other.js': 'mine\n' });
  expect(await call('resume_run', { run })).toMatchObject({
    questions: [{ id: 'F1', choices: ['widen', 'stopgap', 'defer'] }],
    next: expect.stringContaining('to the user'),
  });
  expect((await call('decide_run', { decisions: [{ id: 'F1', choice: 'maybe' }] })).error.message).toContain(
    'not a choice',
  );
  expect(await call('decide_run', { run, decisions: [{ id: 'F1', choice: 'widen' }] })).toMatchObject({
    verdict: 'pass',
    widenings: [{ paths: ['other.js'], decidedBy: 'test-client' }],
  });
  expect([box.committedPaths(), box.message(), box.calls('fix')]).toEqual([
    ['half.js', 'other.js'],
    expect.stringMatching(/^-m is no option here/),
    [],
  ]);

  box.write({ 'half.js': 'later\n' });
  expect(await call('get_run_status')).toMatchObject({
    hasChangedSince: true,
    next: expect.stringContaining('not been reviewed'),
  });
});

test('a budget is raised, a finding dismissed with a reason, and nothing committed on request', async () => {
  const box = uncommitted(fixing(), { settings: { budget: { calls: 1 } } });
  const { call } = await connect(box);
  expect((await call('finish_code_changes', { goal, fixer: 'me', commit: false })).stopped.kind).toBe('budget');
  expect((await call('resume_run', { maxCalls: 9 })).stopped.kind).toBe('fixer');
  expect(await call('decide_run', { decisions: [{ id: 'F1', choice: 'dismiss', reason: 'meant so' }] })).toMatchObject({
    ...{ verdict: 'pass', commits: [] },
    findings: [{ reason: 'dismissed by the calling agent (test-client): meant so' }],
  });
});

test('with no run named, going on after a review does not wake an older run that would commit', async () => {
  const box = uncommitted({ review: [{ findings: [finding('bug')] }, { findings: [finding('other')] }] });
  const { call } = await connect(box);
  const older = await call('finish_code_changes', { ...FINISH, fixer: 'me' });
  const { run } = await call(REVIEW, { goal: 'Something else' });
  const before = box.state();
  expect((await call('resume_run')).run).toBe(run);
  const decisions = [{ id: 'F1', choice: 'dismiss', reason: 'meant so' }];
  expect(await call('decide_run', { decisions })).toMatchObject({ run, commits: [] });
  expect(box.state()).toEqual(before);
  expect((await call('resume_run', { run: older.run })).run).toBe(older.run);
});

describe('a long run', () => {
  test('is answered as running, with nothing that reads as clean, and outlives its server', async () => {
    const box = held();
    const first = await connect(box, { args: ['--timeout', '0'] });
    const running = await first.call('finish_code_changes', FINISH);
    expect(running).toMatchObject({ state: 'running', verdict: 'paused', text: expect.stringMatching(/^RUNNING/) });
    expect(Object.keys(running)).not.toContain('findings');
    await box.reviewer();
    process.kill(first.transport.pid, 'SIGKILL');

    const { call } = await connect(box);
    const { run } = running;
    expect(await call('get_run_status', { waitSeconds: 0 })).toMatchObject({ run, state: 'running' });
    box.letGo();
    expect(await call('get_run_status', { run })).toMatchObject({ state: 'ended', verdict: 'pass' });
    expect(box.calls('review')).toHaveLength(1);
  });

  test.each([
    ["its client's own time-out", ({ call }) => call('finish_code_changes', FINISH, { timeout: 1 })],
    [
      'a client that leaves in the middle of the call',
      ({ call, client }, box) =>
        Promise.all([call('finish_code_changes', FINISH), box.reviewer().then(() => client.close())]),
    ],
    [
      'the cancellation of a call that only waits',
      async ({ call }) => {
        await call('finish_code_changes', { ...FINISH, waitSeconds: 0 });
        const controller = new AbortController();
        await call('get_run_status', {}, { signal: controller.signal, onprogress: () => controller.abort('Escape') });
      },
    ],
  ])('outlasts %s', async (_, giveUp) => {
    const box = held();
    await expect(giveUp(await connect(box), box)).rejects.toThrow(/timed out|closed|Escape/);
    await box.reviewer();
    expect((await box.lapping(['status', '--wait', '--timeout', '1'])).state).toBe('running');
    box.letGo();
    expect((await box.lapping(['status', '--wait'])).verdict).toBe('pass');
  });

  test.each(ERAS)('ends its agent when a %s client cancels, and can be resumed', async (_, options) => {
    const box = held();
    const { call } = await connect(box, { options });
    const controller = new AbortController();
    const finishing = call('finish_code_changes', FINISH, { signal: controller.signal });
    const reviewer = await box.reviewer();
    controller.abort();
    await expect(finishing).rejects.toThrow();
    await expect.poll(() => isRunning(reviewer), SOON).toBe(false);
    expect(await call('get_run_status')).toMatchObject({ verdict: 'paused', stopped: { kind: 'interrupted' } });
    expect((await call('resume_run')).verdict).toBe('pass');
  });

  test('is stopped by stop_run', async () => {
    const box = held();
    const { call } = await connect(box);
    await call(REVIEW, { goal, waitSeconds: 0 });
    const reviewer = await box.reviewer();
    expect(await call('stop_run')).toMatchObject({ state: 'ended', stopped: { kind: 'interrupted' } });
    expect(isRunning(reviewer)).toBe(false);
  });
});

test('the server prints nothing unasked, and exits 0 when its client closes stdin', async () => {
  expect(await uncommitted().spawn(['mcp'], { stdin: 'pipe', input: '' })).toMatchObject({ exitCode: 0, stdout: '' });
});
