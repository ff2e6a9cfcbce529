import { describe, expect, test, vi } from 'vitest';
import {
  BEFORE,
  BUGGY,
  finding,
  fixing,
  GOAL,
  numberedLines,
  RUN,
  Scenario,
  uncommitted,
} from '../support/scenario.ts';

const USAGE = { inputTokens: 900, outputTokens: 100 };
const HOUR = 3_600_000;

const asked = (box, from = 0) =>
  box
    .calls()
    .slice(from)
    .map(({ agent, role }) => `${agent} ${role}`);
const inAnHour = () => new Date(Date.now() + HOUR).toISOString();
const windows = (usedPercent, resetsAt = inAnHour()) => ({ windows: [{ usedPercent, minutes: 300, resetsAt }] });

function staged(scripts, settings) {
  const box = new Scenario({ 'half.js': BEFORE }).agents(scripts, settings);
  box.write({ 'half.js': BUGGY });
  return box;
}

/** One review, from which lapping learns the agents' windows. */
const learn = (box) => box.lapping(['review', '--goal', 'Something else']);

describe('fewest calls', () => {
  test('a clean change costs one call for each model stage', async () => {
    const box = staged({ one: {}, two: {}, three: {} });
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', calls: 3, cachedAnswers: 0, tokens: null });
    expect(asked(box)).toEqual(['one review', 'two review', 'three review']);
  });

  test('a round with many findings adds one verify call and one fix call', async () => {
    const names = Array.from({ length: 12 }, (_, index) => `file-${index}.txt`);
    const findings = names.map((file) => finding(`${file} is wrong`, { file }));
    const fixes = Object.fromEntries(names.map((file) => [`${file} is wrong`, { write: { [file]: 'right\n' } }]));
    const box = uncommitted({ review: [{ findings }], fixes });
    box.write(Object.fromEntries(names.map((file) => [file, 'wrong\n'])));
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass' });
    expect(asked(box)).toEqual(['one review', 'one verify', 'one fix', 'one review']);
  });

  test('two rounds share their prompt up to the end of the contract, and a review of another change does too', async () => {
    const box = uncommitted(fixing(), { files: { 'AGENTS.md': 'Name every constant.\n' } });
    await box.lapping(RUN);
    box.write({ 'other.js': 'export {};\n' });
    await box.lapping(['review', ...GOAL]);
    const starts = box.calls('review').map(({ prompt }) => prompt.split('### The change')[0]);
    expect(starts).toEqual([starts[0], starts[0], starts[0]]);
    expect(starts[0]).toMatch(/Your role: reviewer[\s\S]*Name every constant[\s\S]*Halve numbers/);
  });
});

describe('--quick', () => {
  test('is one review and one re-review, however much that finds', async () => {
    const review = [{ findings: [finding('bug')] }, { findings: [finding('a comment is missing here')] }];
    const fixes = { ...fixing().fixes, 'a comment is missing here': { replace: [['half.js', '2;', '2; // half']] } };
    const box = staged({ one: {}, two: { review, fixes } }, { stages: ['rules', 'one', { agent: 'two', rounds: 5 }] });
    const report = await box.lapping([...RUN, '--quick']);
    expect(box.calls('review').map(({ agent }) => agent)).toEqual(['two', 'two']);
    expect(report.verdict).toBe('pass');
    expect(report.stages[1]).toMatchObject({ status: 'skipped', reason: '--quick has one reviewer' });
  });

  test('takes the reviewer with more room, and later the one whose answer is cached', async () => {
    const box = staged({
      one: { review: [{ usage: windows(10) }, { usage: windows(79) }] },
      two: { usage: windows(40) },
    });
    await learn(box);
    const first = await box.lapping(['review', ...GOAL, '--quick']);
    expect(first.notes.join()).toContain(
      'one was chosen, as it has the most room (one: its 5-hour window is 10% used; two:',
    );
    expect(await box.lapping([...RUN, '--quick'])).toMatchObject({ verdict: 'pass', calls: 0 });
    expect(asked(box, 2)).toEqual(['one review']);
  });

  test.each([69, 75])('takes the next when the first exits %i', async (exit) => {
    const box = staged({ one: {}, two: { review: [{ exit }] } });
    const report = await box.lapping([...RUN, '--quick']);
    expect(report).toMatchObject({ verdict: 'pass', calls: 2 });
    expect(report.stages[2].reason).toContain('one was tried in its place');
  });

  test('pauses for a limit when the stand-in is not there, and asks the first again on resume', async () => {
    const resetsAt = inAnHour();
    const box = staged({
      one: { review: [{ exit: 69 }, { exit: 69 }] },
      two: { review: [{ exit: 75, usage: { resetsAt } }] },
    });
    expect(await box.lapping([...RUN, '--quick'])).toMatchObject({ verdict: 'paused', stopped: { resetsAt } });
    expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass' });
    expect(asked(box)).toEqual(['two review', 'one review', 'two review']);
  });

  test('takes a review that is cached in parts', async () => {
    const box = staged({ one: {}, two: {} }, { maxReviewBytes: 16_384 });
    box.write({ 'long.txt': numberedLines(4000) });
    await box.lapping(['review', ...GOAL, '--stages', 'one']);
    expect(await box.lapping([...RUN, '--quick'])).toMatchObject({ verdict: 'pass', calls: 0 });
  });

  test('is incomplete when no reviewer is there, and refused without a model stage', async () => {
    const box = staged({ one: { review: [{ exit: 69 }] }, two: { review: [{ exit: 69 }] } });
    expect(await box.lapping([...RUN, '--quick'])).toMatchObject({ verdict: 'incomplete', commits: [] });
    expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass' });
    expect((await box.lapping(['--quick', '--stages', 'rules'])).error.message).toContain('--quick needs a model');
    expect((await box.lapping(['review', '--quick', '--panel'])).exitCode).toBe(2);
  });
});

describe('budgets', () => {
  test('tokens pause the run before the next call, and resume can raise them', async () => {
    const box = staged({ one: { usage: USAGE }, two: { usage: USAGE }, three: { usage: USAGE } });
    const paused = await box.lapping([...RUN, '--max-tokens', '1.5k']);
    expect(paused).toMatchObject({ exitCode: 30, calls: 2, stopped: { kind: 'budget' } });
    expect(paused.stopped.message).toBe('The run has used 2,000 tokens, and its budget (--max-tokens) is 1,500.');
    expect(await box.lapping(['resume'])).toMatchObject({ exitCode: 30, calls: 2 });
    const raise = /`lapping (.*)`/.exec(paused.stopped.suggestion)[1].split(' ');
    expect(await box.lapping(raise)).toMatchObject({
      verdict: 'pass',
      tokens: { input: 2700, output: 300, callsWithout: 0 },
    });
  });

  test('an agent that reports no tokens is named', async () => {
    const box = staged({ one: {}, two: { usage: USAGE } });
    const { stdout } = await box.spawn([...RUN, '--max-tokens', '10']);
    expect(stdout).toContain('Scripted one reports no tokens');
    expect(stdout).toContain('2 model calls, at least 1,000 tokens');
  });

  test('minutes let a call end, and count across a resume', async () => {
    const box = staged({ one: { review: [{ sh: 'sleep 3' }] }, two: {} });
    await box.lapping([...RUN, '--max-calls', '1']);
    const paused = await box.lapping(['resume', '--max-calls', '9', '--max-minutes', '0.05']);
    expect(paused).toMatchObject({
      exitCode: 30,
      calls: 1,
      stopped: { message: expect.stringContaining('--max-minutes') },
    });
    expect(await box.lapping(['resume', '--max-minutes', '60'])).toMatchObject({ verdict: 'pass', calls: 2 });
  });

  test("the stricter of the user's and the repository's settings holds, and a flag outranks both", async () => {
    const box = staged({ one: {}, two: {} }, { budget: { calls: 1 }, reserve: 0.3 });
    box.write({ '.lapping.jsonc': '{ "budget": { "calls": 50, "tokens": 7000 }, "reserve": "5%" }' });
    expect((await box.lapping([...RUN, '--dry-run'])).budget).toEqual({ maxCalls: 1, maxTokens: 7000, reserve: 30 });
    expect(await box.lapping([...RUN, '--max-calls', '2'])).toMatchObject({ verdict: 'pass' });
  });

  test.each([
    ['--max-tokens', '1.5'],
    ['--max-minutes', 'soon'],
    ['--reserve', '100%'],
  ])('%s %s is refused', async (...flags) => {
    expect(await uncommitted().lapping(flags)).toMatchObject({
      exitCode: 2,
      error: { message: expect.stringContaining('It must be') },
    });
  });

  test('a reserve that is no share names its line', async () => {
    const box = uncommitted({}, { settings: { reserve: 120 } });
    expect((await box.lapping(RUN)).error.message).toMatch(
      /line 1: "reserve" is not valid: expected a share under 100%/,
    );
  });
});

describe('usage windows', () => {
  test('a spent one pauses the next run without a call, and resume asks all the same', async () => {
    const resetsAt = inAnHour();
    const box = uncommitted({ review: [{ usage: windows(100, resetsAt) }] });
    await learn(box);
    const paused = await box.lapping(RUN);
    expect(paused).toMatchObject({ exitCode: 30, calls: 0, stopped: { kind: 'limit', resetsAt } });
    expect(paused.stopped.message).toContain(`100% used. It resets at ${resetsAt.slice(0, 16).replace('T', ' ')} UTC.`);
    expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass', calls: 1 });
    box.write({ 'other.js': 'export {};\n' });
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass' });
  });

  test('a cached answer is given whatever they say', async () => {
    const box = uncommitted({ usage: windows(100) });
    await box.lapping(['review', ...GOAL]);
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', calls: 0 });
  });

  test('the reserve holds on resume, until the user spends it', async () => {
    const box = uncommitted({ ...fixing(), usage: windows(75) }, { settings: { reserve: 25 } });
    const paused = await box.lapping(RUN);
    expect(paused).toMatchObject({ exitCode: 30, calls: 1 });
    expect(paused.stopped.message).toContain('is at your reserve: its 5-hour window is 75% used, and you keep 25%');
    expect(await box.lapping(['resume'])).toMatchObject({ exitCode: 30, calls: 1 });
    expect(await box.lapping(['resume', '--reserve', '0'])).toMatchObject({ verdict: 'pass', calls: 4 });
  });

  test('a limit at the draft of the contract pauses the run too', async () => {
    const resetsAt = inAnHour();
    const box = uncommitted({ contract: [{ exit: 75, usage: { resetsAt } }, { answer: { goal: 'Halve numbers' } }] });
    expect(await box.lapping(['-m', 'Halve'])).toMatchObject({ exitCode: 30, stopped: { resetsAt } });
    expect((await box.lapping(['--dry-run'])).stages[1].quota).toMatchObject({ level: 'out', resetsAt });
    expect((await box.lapping(['contract'])).error.message).toContain('It resets at');
    expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass' });
  });

  test('a retry keeps to the reserve, and a bad figure spoils no other', async () => {
    const usage = { ...USAGE, windows: [{ usedPercent: 90, minutes: null }] };
    const box = uncommitted({ review: [{ text: 'Looks fine', usage }] });
    const report = await box.lapping([...RUN, '--reserve', '20%']);
    expect(report).toMatchObject({ exitCode: 30, calls: 1, tokens: { input: 900, cachedInput: null } });
  });

  test('a resume doubts only the limit that caused the pause', async () => {
    const box = staged({ one: { usage: windows(100) }, two: { usage: windows(100) } });
    await learn(box);
    await box.lapping(RUN);
    expect(await box.lapping(['resume'])).toMatchObject({ calls: 1, stopped: { agent: 'two' } });
  });

  test('skipping the only reviewer is not suggested, and never passes', async () => {
    const box = uncommitted({ review: [{ exit: 75 }] });
    expect((await box.lapping(RUN)).stopped.suggestion).not.toContain('--skip');
    const { verdict, obstacles } = await box.lapping(['resume', '--skip', 'one']);
    expect([verdict, obstacles[0].suggestion]).toEqual([
      'incomplete',
      expect.stringContaining('every reviewer skipped'),
    ]);
  });

  test('a reading from before its reset has expired', async () => {
    const box = uncommitted({ usage: windows(100, new Date(Date.now() - 1000).toISOString()) });
    await learn(box);
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', calls: 1 });
  });

  test('resume --skip goes on without the stage, and the report says so', async () => {
    const box = staged({ one: {}, two: { review: [{ exit: 75, usage: { resetsAt: inAnHour() } }] } });
    expect((await box.lapping(RUN)).stopped.suggestion).toMatch(/resume --wait.*resume --skip two/);
    const report = await box.lapping(['resume', '--wait', '--skip', 'two']);
    expect(report).toMatchObject({ verdict: 'pass', calls: 2 });
    expect(report.stages[2]).toMatchObject({ status: 'skipped', reason: 'you skipped it on resume' });
  });
});

describe('resume --wait', () => {
  // The agent is at its limit until the time that it has named.
  const limitedFor = (seconds) => ({
    exit: 75,
    sh: `node -e 'const at = Date.now() / 1000 + ${seconds}; for (const file of [process.env.LAPPING_USAGE, process.env.HOME + "/reset"]) fs.writeFileSync(file, JSON.stringify({ resetsAt: at }))'`,
  });
  const onlyAfterReset = `node -e 'process.exit(Date.now() / 1000 < JSON.parse(fs.readFileSync(process.env.HOME + "/reset")).resetsAt ? 1 : 0)'`;

  test('sleeps until the reset, and again at a second limit', async () => {
    const second = { ...limitedFor(3), sh: `${onlyAfterReset} && ${limitedFor(3).sh}` };
    const box = uncommitted({ review: [limitedFor(8), second, { sh: onlyAfterReset }] });
    await box.lapping(RUN);
    const report = await box.lapping(['resume', '--wait']);
    expect(report).toMatchObject({ verdict: 'pass', calls: 3 });
    expect(report.stderr).toContain('Waiting until');
  });

  test('commits no work that was begun during the sleep', async () => {
    const box = uncommitted({ review: [limitedFor(10)] });
    await box.lapping(RUN);
    const waiting = box.spawn(['resume', '--wait']);
    waiting.stderr.once('data', () => box.write({ 'unfinished.js': 'export {};\n' }));
    const { exitCode, stdout } = await waiting;
    expect([exitCode, box.calls().length]).toEqual([30, 1]);
    expect(stdout).toContain('the repository changed during the wait');
  });

  test('holds no lock, and Ctrl-C leaves the run paused', async () => {
    const box = uncommitted({ review: [limitedFor(3600)] });
    const { run } = await box.lapping(RUN);
    const waiting = box.spawn(['resume', '--wait']);
    let said = '';
    waiting.stderr.on('data', (chunk) => {
      said += chunk;
    });
    await vi.waitFor(() => expect(said).toContain('Waiting until'), 30_000);
    expect((await box.lapping(['gc'])).exitCode).toBe(0);
    waiting.kill('SIGINT');
    expect((await waiting).exitCode).toBe(130);
    expect(await box.lapping(['status'])).toMatchObject({ run, verdict: 'paused', calls: 1 });
  });

  test('with no reset time asks once and says why it does not wait', async () => {
    const box = uncommitted({ review: [{ exit: 75 }, { exit: 75 }] });
    await box.lapping(RUN);
    const report = await box.lapping(['resume', '--wait']);
    expect(report).toMatchObject({ exitCode: 30, calls: 2, stderr: expect.stringContaining('gives no reset time') });
  });
});

describe('an unusually large spend', () => {
  const isWarned = ({ notes }) => notes.join().includes('An unusually large spend');

  test('is warned of before the first call, by the history of this repository', async () => {
    const box = uncommitted({ usage: USAGE });
    expect(isWarned(await learn(box))).toBe(false);
    box.write({ 'long.txt': numberedLines(4000) });
    const { stderr } = await box.lapping(['review', ...GOAL]);
    expect(stderr).toMatch(
      /An unusually large spend: the diff is 42 KB, \d+ times the usual here, so expect about 11,\d{3} tokens[\s\S]*is reviewing/,
    );
    expect(isWarned(await box.lapping(['review', ...GOAL]))).toBe(false);
  });

  test('needs a far larger diff where there is no history', async () => {
    const box = uncommitted();
    box.write({ 'long.txt': numberedLines(4000) });
    expect(isWarned(await box.lapping([...RUN, '--dry-run']))).toBe(false);
    box.write({ 'long.txt': numberedLines(30_000) });
    expect(isWarned(await box.lapping([...RUN, '--dry-run']))).toBe(true);
  });
});
