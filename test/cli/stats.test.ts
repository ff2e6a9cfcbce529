import { cpSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { killAt } from '../support/kill.ts';
import { Sandbox } from '../support/sandbox.ts';
import { BEFORE, FIXED, finding, fixing, GOAL, numberedLines, RUN, uncommitted } from '../support/scenario.ts';

// Every agent is scripted, and so are the tokens that it reports.

const REVIEW = ['review', ...GOAL];
const usage = (tokens) => ({ inputTokens: tokens - 10, outputTokens: 10 });
const at = (line, claim) => finding(claim, { file: 'lines.txt', line });
const mend = (line) => ({ replace: [['lines.txt', `line ${line}\n`, `mended ${line}\n`]] });
const REFUTED = { verdict: 'refuted' };
const whole = (total) => ({ total, atLeast: total, unrecordedCalls: 0 });

/** A change of two files. */
function twoFiles(scripts, settings?) {
  const box = uncommitted().agents(scripts, settings);
  box.write({ 'lines.txt': numberedLines(60) });
  return box;
}

/** Raised, confirmed, fixed and found first, by agent. */
function yields({ reviewers }) {
  return Object.fromEntries(
    reviewers.map(({ agent, raised, confirmed, fixed, foundFirst }) => [agent, [raised, confirmed, fixed, foundFirst]]),
  );
}

const rowOf = ({ reviewers }, name) => reviewers.find(({ agent }) => agent === name);
const textOf = async (box, ...args) => (await box.spawn(['stats', ...args])).stdout;

function journalsOf(box) {
  const runs = readdirSync(box.path('.git/lapping/runs')).sort();
  return runs.map((run) => ({ run, file: `.git/lapping/runs/${run}/journal.jsonl` }));
}

test('with no run it says so, and writes nothing', async () => {
  const box = new Sandbox({ 'half.js': BEFORE });
  expect(await box.lapping(['stats'])).toMatchObject({
    formatVersion: 1,
    exitCode: 0,
    span: { runs: 0, from: null, to: null },
    reviewers: [],
  });
  expect(await textOf(box)).toBe('This worktree has no run yet. Start one with `lapping`.');
  expect(box.has('.git/lapping')).toBe(false);
});

test('each reviewer gets its findings and its own reviews, and the helpers are shown apart', async () => {
  const alarm = at(50, 'The counter overflows');
  const box = twoFiles({
    cheap: {
      usage: usage(1000),
      review: [{ findings: [at(10, 'slip'), at(20, 'hard'), alarm] }],
      verdicts: { [alarm.claim]: REFUTED },
      fixes: { slip: mend(10), hard: { decline: 'too hard' } },
    },
    strong: {
      usage: usage(30_000),
      review: [{ findings: [at(20, 'hard'), at(30, 'race'), at(40, 'old')] }],
      verdicts: { old: { scope: 'out-of-scope' } },
      fixes: { race: mend(30) },
    },
  });
  await box.lapping(RUN);

  const stats = await box.lapping(['stats']);
  expect(yields(stats)).toEqual({ rules: [0, 0, 0, 0], cheap: [3, 2, 1, 2], strong: [3, 2, 1, 1] });
  const strong = rowOf(stats, 'strong');
  expect(strong).toMatchObject({ model: 'strong-1', calls: 2, tokens: whole(60_000), tokensPerConfirmed: 30_000 });
  expect(strong.seconds.total).toEqual(expect.any(Number));
  expect(strong.secondsPerConfirmed).toBeCloseTo(strong.seconds.total / 2);
  expect(stats.helpers.map(({ role, agent, tokens }) => [role, agent, tokens.total])).toEqual([
    ['verify', 'cheap', 1000],
    ['verify', 'strong', 30_000],
    ['fix', 'cheap', 1000],
    ['fix', 'strong', 30_000],
  ]);
  expect(stats.total).toMatchObject({ raised: 5, confirmed: 3, fixed: 2, calls: box.calls().length });
  expect(stats.removedBeforeFrontier).toEqual({ runs: 1, byCheapPass: 1, byRules: 0 });

  const text = await textOf(box);
  expect(text).toMatch(/^strong strong-1 +3 +2 +1 +1$/m);
  expect(text).toMatch(/^review: strong strong-1 +2 +0 +0 +60,000 +[\d.]+s$/m);
  expect(text).toMatch(/^strong strong-1 +30,000 +[\d.]+s$/m);
  expect(text).toContain('the cheap pass removed 1 defect and the rules 0');
  expect(await textOf(box, '--format', 'markdown')).toBe(`\`\`\`text\n${text}\n\`\`\``);
});

test('what a review raised and a finish then fixed counts once, and so does a false alarm that is recalled', async () => {
  const findings = [at(10, 'slip'), at(50, 'The counter overflows')];
  const script = { byRound: true, verdicts: { 'The counter overflows': REFUTED }, fixes: { slip: mend(10) } };
  const box = twoFiles({ one: { ...script, review: [{ findings }] } });
  await box.lapping(REVIEW);
  expect(yields(await box.lapping(['stats'])).one).toEqual([2, 1, 0, 1]);
  await box.lapping(RUN);
  expect(yields(await box.lapping(['stats'])).one).toEqual([2, 1, 1, 1]);
});

test('an answer from the cache is a hit that costs nothing, and its findings are not raised anew', async () => {
  const box = uncommitted({ ...fixing(), usage: usage(1000) });
  await box.lapping(REVIEW);
  await box.lapping(REVIEW);
  expect(box.calls().map(({ role }) => role)).toEqual(['review', 'verify']);
  const stats = await box.lapping(['stats']);
  const paidOnce = { calls: 1, cacheHits: 1, tokens: whole(1000) };
  expect(rowOf(stats, 'one')).toMatchObject({ ...paidOnce, raised: 1, confirmed: 1, tokensPerConfirmed: 1000 });
  expect(stats).toMatchObject({ helpers: [paidOnce], total: { calls: 2, cacheHits: 2 } });
  expect(await textOf(box)).toMatch(/^review: one one-1 +1 +0 +1 +1,000 /m);
});

test('a finding is known again in other words and on a line that moved, and its neighbour is not taken for it', async () => {
  const first = at(10, 'The name goes into the SQL query unescaped, which allows injection');
  const box = twoFiles({ one: { review: [{ findings: [first] }] } });
  await box.lapping(REVIEW);
  const findings = [
    at(11, 'The file handle is never closed'),
    at(11, 'SQL injection: the name goes into the query unescaped'),
  ];
  box.agents({ two: { review: [{ findings }] } });
  box.write({ 'lines.txt': `top\n${numberedLines(60)}` });
  await box.lapping(REVIEW);
  const stats = await box.lapping(['stats']);
  expect(yields(stats)).toMatchObject({ one: [1, 1, 0, 1], two: [2, 2, 0, 1] });
  expect(stats.total.raised).toBe(2);
});

test('a fix after which the finding comes back removed nothing', async () => {
  const box = twoFiles({
    cheap: { review: [{ findings: [at(10, 'slip')] }], fixes: { slip: mend(11) } },
    strong: { review: [{ findings: [at(10, 'slip')] }], fixes: { slip: { decline: 'no' } } },
  });
  const report = await box.lapping(RUN);
  expect(report.findings.map(({ outcome }) => outcome).sort()).toEqual(['fixed', 'open']);
  const stats = await box.lapping(['stats']);
  expect(yields(stats)).toMatchObject({ cheap: [1, 1, 0, 1], strong: [1, 1, 0, 0] });
  expect(stats.removedBeforeFrontier.byCheapPass).toBe(0);
});

test("a panel's finders count for their agents, and none of them is earlier than another", async () => {
  const box = twoFiles({
    one: { security: [{ findings: [at(10, 'SQL injection: the name goes into the query unescaped')] }] },
    two: { bug: [{ findings: [at(10, 'The name goes into the SQL query unescaped, which allows injection')] }] },
  });
  await box.lapping([...REVIEW, '--panel']);
  const stats = await box.lapping(['stats']);
  expect(yields(stats)).toEqual({ rules: [0, 0, 0, 0], one: [1, 1, 0, 1], two: [1, 1, 0, 1] });
  expect([rowOf(stats, 'one').calls, rowOf(stats, 'two').calls, stats.total.raised]).toEqual([2, 2, 1]);
});

test('the rules are a reviewer that calls no model, and whose time is not known', async () => {
  const box = uncommitted({ fixes: {}, fix: [{ write: { 'half.js': `${FIXED}console.log(1);\n` } }] });
  box.write({ 'half.js': 'export const half = (n) => eval(n);\nconsole.log(1);\n' });
  await box.lapping(REVIEW);
  expect((await box.lapping(RUN)).verdict).toBe('pass');
  const stats = await box.lapping(['stats']);
  expect(yields(stats).rules).toEqual([2, 1, 1, 1]);
  expect(rowOf(stats, 'rules')).toMatchObject({ model: null, calls: 0, seconds: { total: null } });
  expect(stats.removedBeforeFrontier).toMatchObject({ byCheapPass: 0, byRules: 1 });
});

test.each([
  [['opencode', 'mine'], 1],
  [['mine', 'claude'], 1],
  [['codex', 'claude'], 0],
  [['mine', 'opencode'], 0],
  [['mine'], 0],
])(
  'with the stages %j, a fix in the first counts as %i removed by the cheap pass',
  async ([first, second], removed) => {
    const box = uncommitted().agents({ [first]: fixing(), ...(second && { [second]: {} }) });
    await box.lapping(RUN);
    expect(await box.lapping(['stats'])).toMatchObject({
      total: { fixed: 1 },
      removedBeforeFrontier: { byCheapPass: removed },
    });
  },
);

test('an undone run keeps its cost and loses its fixes, until it is redone', async () => {
  const box = uncommitted().agents({ cheap: fixing(), strong: {} });
  await box.lapping(RUN);
  const before = await box.lapping(['stats']);
  await box.lapping(['undo']);
  expect(await box.lapping(['stats'])).toMatchObject({
    span: { runs: 1, undoneRuns: 1 },
    total: { confirmed: 1, fixed: 0, calls: 5 },
    removedBeforeFrontier: { byCheapPass: 0 },
  });
  await box.lapping(['undo']);
  expect(await box.lapping(['stats'])).toEqual(before);
});

test('a fix that was rolled back is confirmed and not fixed, also while the run lies killed', async () => {
  const check = `node -e "process.exit(+fs.readFileSync('half.js', 'utf8').includes('/ 2'))"`;
  const box = uncommitted(fixing(), { settings: { checks: [check] } });
  await killAt(box, 'landed #2', RUN);
  expect(yields(await box.lapping(['stats'])).one).toEqual([1, 1, 0, 1]);
  expect((await box.lapping(['resume'])).verdict).toBe('findings');
  expect(yields(await box.lapping(['stats'])).one).toEqual([1, 1, 0, 1]);
});

test('a finding that stretches is confirmed, in a review too, until the user dismisses it', async () => {
  const box = uncommitted({ ...fixing(), byRound: true, verdicts: { bug: { scope: 'stretching' } } });
  await box.lapping(REVIEW);
  expect(yields(await box.lapping(['stats'])).one).toEqual([1, 1, 0, 1]);
  await box.lapping(RUN);
  await box.lapping(['resume', '--decide', 'F1=dismiss:it is meant']);
  expect(yields(await box.lapping(['stats'])).one).toEqual([1, 0, 0, 0]);
});

test('failed calls are paid for, and a sum that lacks a call does not pass as whole', async () => {
  const box = uncommitted({
    ...fixing(),
    review: [{ text: 'Looks fine?', usage: usage(500) }, { findings: [finding('bug')], usage: usage(700) }, {}],
  });
  await box.lapping(RUN);
  const stats = await box.lapping(['stats']);
  expect(rowOf(stats, 'one')).toMatchObject({
    calls: 3,
    failedCalls: 1,
    tokens: { total: null, atLeast: 1200, unrecordedCalls: 1 },
    tokensPerConfirmed: null,
  });
  expect(stats.helpers[0].tokens).toEqual({ total: null, atLeast: null, unrecordedCalls: 1 });
  const text = await textOf(box);
  expect(text).toMatch(/^review: one one-1 +3 +1 +0 +≥1,200 /m);
  expect(text).toMatch(/^verify: one one-1 +1 +0 +0 +unknown /m);
  expect(text).toContain('Tokens were not recorded for 3 of 5 calls.');
});

test('journals of the first format give their findings, and no time', async () => {
  const box = new Sandbox({ 'half.js': BEFORE });
  const fixture = fileURLToPath(new URL('../fixtures/format-1/lapping', import.meta.url));
  cpSync(fixture, box.path('.git/lapping'), { recursive: true });
  const stats = await box.lapping(['stats']);
  expect(stats.span).toMatchObject({ runs: 3, undoneRuns: 0, leftOut: [] });
  expect(stats.total.seconds).toEqual({ total: null, atLeast: null, unrecordedCalls: stats.total.calls });
  expect(rowOf(stats, 'first')).toMatchObject({ model: 'first-1', fixed: 1, secondsPerConfirmed: null });
  expect(await textOf(box)).toMatch(/^all +\d+ +0 +0 +unknown +unknown$/m);
});

test('a damaged or newer journal is left out and named, and the span is that of the rest', async () => {
  const box = uncommitted();
  for (const goal of ['One', 'Two', 'Three']) await box.lapping(['review', '--goal', goal]);
  const [damaged, newer, good] = journalsOf(box);
  box.write({
    [damaged.file]: box.read(damaged.file).replace('\n', '\nnonsense\n'),
    [newer.file]: box.read(newer.file).replace(/"formatVersion":\d+/, '"formatVersion":99'),
  });
  const { startedAt, updatedAt } = (await box.lapping(['log'])).runs.find(({ run }) => run === good.run);
  expect(await box.lapping(['stats'])).toMatchObject({
    exitCode: 0,
    total: { calls: 1 },
    span: {
      ...{ runs: 1, from: startedAt, to: updatedAt },
      leftOut: [
        { run: damaged.run, message: expect.stringContaining('cannot be read') },
        { run: newer.run, message: expect.stringContaining('newer lapping') },
      ],
    },
  });
  expect(await textOf(box)).toContain('Left out: 2 runs');
});

test('each model has its own line, inert and within 80 columns, whatever it is called', async () => {
  const box = uncommitted();
  const settings = JSON.parse(box.read(`${box.home}/.config/lapping/config.jsonc`));
  const long = `${'provider/'.repeat(12)}model`;
  for (const model of ['\u001b[2Jwiped\n::error::x', long]) {
    box.userSettings({ ...settings, agents: { one: { ...settings.agents.one, model } } });
    await box.lapping(REVIEW);
  }
  expect((await box.lapping(['stats'])).reviewers.map(({ calls }) => calls)).toEqual([0, 1, 1]);
  const text = await textOf(box);
  expect(text).toContain('one \\u001b[2Jwiped ::error::x');
  expect(text).not.toContain('\u001b');
  expect(text.replaceAll('\n', '')).toContain(long);
  expect(text.split('\n').filter((line) => line.length > 80)).toEqual([]);
});
