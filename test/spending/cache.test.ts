import { cpSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { outcomes } from '../support/sandbox.ts';
import {
  BEFORE,
  BUGGY,
  committed,
  FAKE_TOKEN,
  FIXED,
  finding,
  fixing,
  GOAL,
  numberedLines,
  RUN,
  Scenario,
  uncommitted,
} from '../support/scenario.ts';

const CACHE = '.git/lapping/cache';
const REVIEW = ['review', ...GOAL];
const HOUR = 3_600_000;

const asked = (box, from = 0) =>
  box
    .calls()
    .slice(from)
    .map(({ agent, role }) => `${agent} ${role}`);
const entries = (box) =>
  readdirSync(box.path(CACHE))
    .filter((name) => name.endsWith('.json'))
    .map((name) => join(CACHE, name));

function editSettings(box, edit) {
  const settings = JSON.parse(box.read(join(box.home, '.config/lapping/config.jsonc')));
  edit(settings);
  box.userSettings(settings);
}

function age(box, milliseconds) {
  for (const file of entries(box)) {
    const entry = JSON.parse(box.read(file));
    box.write({ [file]: JSON.stringify({ ...entry, storedAt: entry.storedAt - milliseconds }) });
  }
}

function twoStages(one = {}, two = {}) {
  const box = new Scenario({ 'half.js': BEFORE }).agents({ one, two });
  box.write({ 'half.js': BUGGY });
  return box;
}

describe('the same tree and contract cost no call', () => {
  test('in a second review, findings and verdicts included', async () => {
    const findings = [finding('divides by three'), finding('lacks a name for its parameter')];
    const verdicts = { 'lacks a name for its parameter': { verdict: 'refuted' } };
    const box = twoStages({ review: [{ findings }], verdicts });
    const first = await box.lapping(REVIEW);
    const second = await box.lapping(REVIEW);
    expect(asked(box)).toEqual(['one review', 'one verify', 'two review']);
    expect(second).toMatchObject({ verdict: 'findings', calls: 0, cachedAnswers: 3 });
    expect(outcomes(second)).toEqual(outcomes(first));
    expect(second.stages.slice(1)).toMatchObject([
      { model: 'one-1', rounds: [{ status: 'findings', cached: true }] },
      { model: 'two-1', rounds: [{ status: 'clean', cached: true }] },
    ]);
    expect((await box.spawn(REVIEW)).stdout).toContain('0 model calls; 3 answers from the cache');
  });

  test('after a reworded commit, even on a budget of no calls', async () => {
    const box = committed();
    await box.lapping(['review']);
    box.git('commit', '--amend', '--quiet', '--message', 'Let half divide the number that it is given');
    expect(await box.lapping(['--max-calls', '0'])).toMatchObject({ verdict: 'pass', calls: 0 });
    expect(asked(box)).toEqual(['one review']);
  });

  test('when finish follows review, and again once the change is a commit', async () => {
    const box = twoStages();
    box.git('switch', '--quiet', '--create', 'feature');
    await box.lapping(REVIEW);
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', calls: 0, commits: [box.head()] });
    expect(await box.lapping(REVIEW)).toMatchObject({ verdict: 'pass', mode: 'post-commit', calls: 0 });
    expect(asked(box)).toEqual(['one review', 'two review']);
  });

  test('so that finish pays only for the fix and its re-review, with the trailer', async () => {
    const box = uncommitted(fixing());
    await box.lapping(REVIEW);
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', findings: [{ outcome: 'fixed' }] });
    expect(asked(box, 2)).toEqual(['one fix', 'one review']);
    expect(box.message()).toContain('Assisted-by: Scripted one:one-1');
  });

  test('for a suggested patch, which finish lands through the gate', async () => {
    const box = uncommitted(fixing());
    await box.lapping([...REVIEW, '--suggest']);
    await box.lapping(RUN);
    expect(asked(box, 3)).toEqual(['one review']);
    expect(box.read('half.js')).toBe(FIXED);
  });

  test('for a whole run after its undo: draft, fix and message too', async () => {
    const drafts = {
      contract: [{ answer: { goal: 'Halve numbers' } }],
      message: [{ answer: { subject: 'Halve them' } }],
    };
    const box = uncommitted({ ...fixing(), ...drafts });
    expect(await box.lapping()).toMatchObject({ verdict: 'pass', calls: 6 });
    await box.lapping(['undo']);
    rmSync(box.path('.git/lapping/runs'), { recursive: true });
    expect(await box.lapping()).toMatchObject({ verdict: 'pass', calls: 0, cachedAnswers: 6 });
    expect([box.git('show', 'HEAD:half.js'), box.git('log', '-1', '--format=%s')]).toEqual([
      FIXED.trim(),
      'Halve them',
    ]);
  });

  test('for a panel', async () => {
    const box = twoStages(
      { quality: [{ findings: [finding('bug', { fix: 'Divide by two' })] }] },
      { bug: [{ findings: [finding('bug', { fix: 'Divide by two' })] }] },
    );
    const first = await box.lapping([...REVIEW, '--panel']);
    const second = await box.lapping([...REVIEW, '--panel']);
    expect(first.calls).toBeGreaterThan(3);
    expect(second).toMatchObject({ calls: 0, panel: first.panel, verdict: 'findings' });
  });

  test('for the parts of a large change that a paused run got through', async () => {
    const box = uncommitted({}, { settings: { maxReviewBytes: 16_384 } });
    box.write({ 'a.txt': numberedLines(1400), 'b.txt': numberedLines(1401), 'c.txt': numberedLines(1402) });
    expect(await box.lapping([...REVIEW, '--max-calls', '2'])).toMatchObject({ verdict: 'paused' });
    const whole = await box.lapping(REVIEW);
    expect(whole).toMatchObject({ verdict: 'pass', calls: whole.stages[1].rounds[0].parts - 2 });
    expect(await box.lapping(REVIEW)).toMatchObject({ verdict: 'pass', calls: 0 });
  });
});

describe('an old answer is not given', () => {
  test.each([
    ['another tree', (box) => box.write({ 'half.js': FIXED })],
    [
      'another file beside the same diff',
      (box) => box.write({ 'other.js': 'export {};\n' }),
      ['--', 'half.js', 'other.js'],
    ],
    ['another contract', () => {}, ['--goal', 'Divide by three']],
    ['another model', (box) => editSettings(box, ({ agents }) => Object.assign(agents.one, { model: 'one-2' }))],
    [
      'another prompt',
      (box) => {
        box.write({ [join(box.directory, 'prompts.md')]: '## review-task\n\nLook harder.\n' });
        editSettings(box, (settings) => Object.assign(settings, { prompts: join(box.directory, 'prompts.md') }));
      },
    ],
    [
      'other project rules',
      (box) => {
        box.write({ 'AGENTS.md': 'Never divide.\n' });
        box.git('add', 'AGENTS.md');
        box.git('commit', '--quiet', '--message', 'Add rules');
      },
    ],
    [
      'an edited agent script',
      (box) =>
        editSettings(box, ({ agents: { one } }) => {
          const script = join(box.directory, 'edited.mjs');
          box.write({ [script]: `${box.read(one.command[1])}// edited\n` });
          one.command[1] = script;
        }),
    ],
    ['--no-cache', () => {}, ['--no-cache']],
    ['a damaged entry', (box) => entries(box).map((file) => box.write({ [file]: '{"formatVersion":1,' }))],
    ['an entry of 31 days', (box) => age(box, 31 * 24 * HOUR)],
  ])('for %s', async (_, change, flags = []) => {
    const box = uncommitted({ review: [{}, { findings: [finding('bug')] }] });
    expect(await box.lapping(REVIEW)).toMatchObject({ verdict: 'pass' });
    change(box);
    expect(await box.lapping([...REVIEW, ...flags])).toMatchObject({ verdict: 'findings', cachedAnswers: 0 });
  });

  test('for a wider selection of the same commits', async () => {
    const box = committed();
    box.commit({ 'other.js': 'export {};\n' }, 'Add the other module');
    await box.lapping([...REVIEW, '--', 'half.js']);
    await box.lapping(REVIEW);
    expect(box.calls().map(({ files, since }) => [files, since])).toEqual([
      [['half.js'], undefined],
      [['half.js', 'other.js'], undefined],
    ]);
  });

  test('under an alias after a day, while a named model keeps its answers', async () => {
    const box = twoStages();
    editSettings(box, ({ agents }) => Reflect.deleteProperty(agents.one, 'model'));
    await box.lapping(REVIEW);
    age(box, 23 * HOUR);
    await box.lapping(REVIEW);
    age(box, 2 * HOUR);
    await box.lapping(REVIEW);
    expect(asked(box, 2)).toEqual(['one review']);
  });

  test.each([
    ['failed', [{ text: 'Looks fine' }, { text: 'Still fine' }]],
    ['unavailable', [{ exit: 69 }]],
    ['mutated', [{ write: { 'half.js': FIXED } }]],
  ])('for a round that was %s', async (status, turns) => {
    const box = uncommitted({ review: turns });
    expect((await box.lapping(REVIEW)).stages[1].status).toBe(status);
    expect(await box.lapping(REVIEW)).toMatchObject({ verdict: 'pass', calls: 1 });
  });

  test('when the reviewer was only silent because it had been told of the finding', async () => {
    const box = twoStages(
      { review: [{ findings: [finding('bug')] }] },
      { review: [{}, { findings: [finding('bug')] }] },
    );
    await box.lapping(REVIEW);
    expect(await box.lapping([...REVIEW, '--stages', 'two'])).toMatchObject({ verdict: 'findings' });
  });

  test("without the reviewer's own finding that its last round was told not to repeat", async () => {
    const findings = [finding('bug'), finding('the other module exports nothing', { file: 'other.js' })];
    const fixes = { bug: { write: { 'half.js': FIXED } }, 'the other module exports nothing': { decline: 'scripted' } };
    const box = uncommitted({ review: [{ findings }], fixes });
    box.write({ 'other.js': 'export {};\n' });
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'findings' });
    const again = await box.lapping(REVIEW);
    expect(again.stages[1].rounds).toMatchObject([{ status: 'findings', cached: true }]);
    expect(outcomes(again)).toEqual({ 'the other module exports nothing': 'open' });
  });

  test('without an open finding whose line a fix has changed, which the re-review was not asked about', async () => {
    const findings = [finding('bug'), finding('takes a string for a number')];
    const box = uncommitted({
      review: [{ findings }],
      fixes: { ...fixing().fixes, [findings[1].claim]: { decline: 'scripted' } },
    });
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'findings' });
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'findings', commits: [] });
    box.write({ 'other.js': 'export {};\n' });
    await box.lapping(REVIEW);
    expect(box.calls('review').at(-1).earlierFindings).toMatchObject([{ claim: findings[1].claim }]);
  });

  test('without an open finding that has the same words as a settled one', async () => {
    const twins = [10, 150].map((line) => finding('the result is unchecked', { file: 'list.txt', line }));
    const verdicts = ['confirmed', 'refuted', 'uncertain'].map((verdict, index) => ({
      id: `F${index + 1}`,
      verdict,
      scope: 'in-scope',
    }));
    const box = uncommitted({
      ...fixing(),
      review: [{ findings: [finding('bug'), ...twins] }],
      verify: [{ answer: { verdicts } }],
    });
    box.write({ 'list.txt': numberedLines(200) });
    await box.lapping(RUN);
    const { findings } = await box.lapping(REVIEW);
    expect(findings.map(({ line, outcome }) => [line, outcome])).toEqual([
      [10, 'rejected'],
      [150, 'open'],
    ]);
  });

  test('for the whole change, once --no-cache has found something in one of its parts', async () => {
    const box = uncommitted({}, { settings: { maxReviewBytes: 16_384 } });
    for (const lines of [4000, 4001]) {
      box.write({ 'long.txt': numberedLines(lines) });
      await box.lapping(REVIEW);
    }
    box.write({
      [join(box.directory, 'one.json')]: JSON.stringify({ byRound: true, review: [{ findings: [finding('bug')] }] }),
    });
    await box.lapping([...REVIEW, '--no-cache']);
    expect(await box.lapping(REVIEW)).toMatchObject({ verdict: 'findings', calls: 0 });
  });

  test('for a file that only a fix drew into the selection', async () => {
    const box = committed(fixing({ write: { 'half.js': FIXED, 'test/list.txt': numberedLines(100, { 1: 'fixed' }) } }));
    box.commit({ 'test/list.txt': numberedLines(100) }, 'Add a list to test with');
    expect(await box.lapping([...RUN, '--', 'half.js'])).toMatchObject({ verdict: 'pass' });
    await box.lapping(REVIEW);
    expect(box.calls('review').map(({ since }) => since !== undefined)).toEqual([false, true, false]);
  });

  test('for a fix that was only claimed', async () => {
    const box = uncommitted(fixing({}));
    await box.lapping(RUN);
    await box.lapping(RUN);
    expect(asked(box, 3)).toEqual(['one fix']);
  });

  test('for an edited agent that is found on PATH', async () => {
    const box = uncommitted({}, { settings: { agents: { one: { command: ['my-review'] } } } });
    for (const comment of ['first', 'second']) {
      box.write({ [join(box.bin, 'my-review')]: `#!/bin/sh\n# ${comment}\necho NO ACTIONABLE FINDINGS\n` }, 0o755);
      expect(await box.lapping(REVIEW)).toMatchObject({ verdict: 'pass', calls: 1 });
    }
  });

  test('to a finding that the user reopens', async () => {
    const box = uncommitted({ review: [{ findings: [finding('bug')] }], verdicts: { bug: { verdict: 'refuted' } } });
    await box.lapping(REVIEW);
    const { run } = await box.lapping(REVIEW);
    await box.lapping(['resume', run, '--decide', 'F1=reopen']);
    expect(asked(box)).toEqual(['one review', 'one verify', 'one verify']);
  });
});

test('only the findings without a cached verdict go to the verifier', async () => {
  const verdicts = [{ id: 'F1', verdict: 'confirmed', scope: 'in-scope', reason: 'scripted' }];
  const findings = [finding('divides by three'), finding('lacks a name for its parameter')];
  const box = uncommitted({ review: [{ findings }], verify: [{ answer: { verdicts } }] });
  await box.lapping(REVIEW);
  const report = await box.lapping(REVIEW);
  expect(box.calls('verify').map((call) => call.findings.map(({ id }) => id))).toEqual([['F1', 'F2'], ['F2']]);
  expect(report.findings.map(({ reason }) => reason)).toEqual(['confirmed: scripted', 'confirmed: scripted']);
});

test('a fix that holds a likely secret stays out of the cache', async () => {
  const secret = `${FIXED}export const token = '${FAKE_TOKEN}';\n`;
  const box = uncommitted(fixing({ write: { 'half.js': secret } }));
  await box.lapping(RUN);
  expect(asked(box)).toContain('one fix');
  expect(JSON.stringify(box.filesUnder(CACHE))).not.toContain(Buffer.from(secret).toString('base64'));
});

test('so does a fix to a credentials file', async () => {
  const box = uncommitted(fixing({ write: { '.env': 'DB=plain\n' } }), { files: { '.env': 'DB=\n' } });
  await box.lapping(RUN);
  expect(asked(box)).toContain('one fix');
  expect(JSON.stringify(box.filesUnder(CACHE))).not.toContain(Buffer.from('DB=plain\n').toString('base64'));
});

describe('after a small further edit', () => {
  const withFile = (script, settings) => {
    const box = uncommitted(script, { settings });
    box.write({ 'list.txt': numberedLines(200) });
    return box;
  };

  test('the reviewer is pointed at what is new, and has the whole change at hand', async () => {
    const box = withFile();
    const first = await box.lapping(REVIEW);
    box.write({ 'list.txt': numberedLines(200, { 100: 'edited' }) });
    const report = await box.lapping(RUN);
    const { since, diff, prompt } = box.calls()[1];
    expect(since.split('\n').filter((line) => /^[+-]\w/.test(line))).toEqual(['-line 100', '+edited']);
    expect(diff).toContain(`+${BUGGY}`);
    expect(prompt).toContain('You reviewed an earlier version');
    expect(report.notes.join()).toContain(`read this change in run ${first.run}`);
    expect(report.stages[1].rounds).toMatchObject([{ cached: false }]);
  });

  test('what stood against the earlier version is put to it again', async () => {
    const box = withFile({ review: [{ findings: [finding('divides by three')] }] });
    await box.lapping(REVIEW);
    box.write({ 'list.txt': numberedLines(201) });
    await box.lapping(REVIEW);
    const { prompt, earlierFindings, findings } = box.calls('review')[1];
    expect(prompt).toMatch(/Raised on the earlier version[\s\S]*divides by three/);
    expect([earlierFindings, findings]).toMatchObject([[{ claim: 'divides by three' }], []]);
  });

  test('a change that took several parts takes one call, and then none', async () => {
    const box = withFile({}, { maxReviewBytes: 16_384 });
    box.write({ 'long.txt': numberedLines(4000) });
    expect((await box.lapping(REVIEW)).calls).toBeGreaterThan(2);
    box.write({ 'long.txt': numberedLines(4001) });
    expect(await box.lapping(REVIEW)).toMatchObject({ verdict: 'pass', calls: 1 });
    expect(await box.lapping(REVIEW)).toMatchObject({ verdict: 'pass', calls: 0 });
  });

  test.each([
    ['the edit is large', (box) => box.write({ 'list.txt': numberedLines(500) })],
    ['the model is another', (box) => editSettings(box, ({ agents }) => Object.assign(agents.one, { model: 'one-2' }))],
    ['the goal is another', () => {}, ['--goal', 'List lines']],
    ['the earlier run is gone', (box) => rmSync(box.path('.git/lapping/runs'), { recursive: true })],
    ['--no-cache is given', () => {}, ['--no-cache']],
  ])('the whole is read when %s', async (_, change, flags = []) => {
    const box = withFile();
    await box.lapping(REVIEW);
    box.write({ 'list.txt': numberedLines(201) });
    change(box);
    await box.lapping([...REVIEW, ...flags]);
    expect(box.calls().map(({ since }) => since)).toEqual([undefined, undefined]);
  });

  test('what was kept from the earlier review does not show as removed', async () => {
    const box = committed();
    box.commit({ 'config.js': `export const token = '${FAKE_TOKEN}';\n` }, 'Add the settings');
    await box.lapping([...REVIEW, '--exclude', 'config.js']);
    box.git('reset', '--quiet', '--hard', 'HEAD~1');
    expect(await box.lapping(REVIEW)).toMatchObject({ verdict: 'pass', calls: 1 });
    expect(JSON.stringify(box.calls())).not.toContain(FAKE_TOKEN);
  });

  test('each finder has a diff of its own, since each may have seen another version', async () => {
    const box = withFile({ bug: [{}, { exit: 69 }] });
    for (const edits of [{}, { 10: 'first edit' }, { 10: 'first edit', 90: 'second edit' }]) {
      box.write({ 'list.txt': numberedLines(200, edits) });
      await box.lapping([...REVIEW, '--panel']);
    }
    const [bug, quality] = ['bug', 'quality'].map((name) => box.calls().findLast(({ lens }) => lens === name));
    expect([bug, quality].map(({ since }) => since.includes('+first edit'))).toEqual([true, false]);
    expect(bug.sinceDiffPath).not.toBe(quality.sinceDiffPath);
  });

  test('the whole is read when the earlier review left a file out', async () => {
    const box = committed();
    box.commit({ 'other.js': 'export {};\n' }, 'Add the other module');
    await box.lapping([...REVIEW, '--', 'half.js']);
    box.commit({ 'half.js': FIXED }, 'Divide by two');
    await box.lapping(REVIEW);
    expect(box.calls().map(({ since }) => since)).toEqual([undefined, undefined]);
  });
});

describe('the cache directory', () => {
  test('serves a fresh clone, as in CI, for the same commit and for one more', async () => {
    const box = committed();
    const [kept, restored] = ['kept', 'restored'].map((name) => join(box.directory, name));
    await box.lapping([...REVIEW, '--cache-dir', kept]);
    expect(box.has(CACHE)).toBe(false);
    cpSync(kept, restored, { recursive: true });
    box.git('clone', '--quiet', '.', join(box.directory, 'clone'));
    box.root = join(box.directory, 'clone');
    const inCi = () => box.lapping([...REVIEW, '--base', 'origin/main'], { env: { LAPPING_CACHE_DIR: restored } });
    expect(await inCi()).toMatchObject({ verdict: 'pass', calls: 0 });
    box.commit({ 'half.js': FIXED }, 'Divide by two');
    await inCi();
    expect(box.calls()[1].since).toContain(`-${BUGGY}+${FIXED}`);
  });

  test('inside the checkout is no part of the change', async () => {
    const box = uncommitted();
    box.write({ 'answers/first.txt': 'mine\n' });
    await box.lapping([...REVIEW, '--cache-dir', '.']);
    expect(await box.lapping([...RUN, '--cache-dir', '.'])).toMatchObject({ verdict: 'pass', calls: 0 });
    expect([box.committedPaths(), box.status()]).toEqual([['answers/first.txt', 'half.js'], '']);
  });

  test('can be given with a tilde that no shell has expanded', async () => {
    const box = uncommitted();
    await box.lapping(REVIEW, { env: { LAPPING_CACHE_DIR: '~/kept' } });
    expect([box.has(join(box.home, 'kept/lapping-answers')), box.has('~')]).toEqual([true, false]);
  });

  test('is refused where git tracks it, also behind a link, and where it is a file', async () => {
    const box = committed();
    await box.lapping([...REVIEW, '--cache-dir', 'forged']);
    box.git('add', '--force', 'forged');
    box.addProgram('link', box.path('forged'));
    for (const directory of ['forged', join(box.bin, 'link')])
      expect((await box.lapping([...REVIEW, '--cache-dir', directory])).error.message).toContain('which git tracks');
    expect((await box.lapping([...REVIEW, '--cache-dir', 'half.js/x'])).error.message).toContain('is not a folder');
  });

  test('that cannot be written costs only a note', async () => {
    const box = uncommitted();
    box.write({ '.git/lapping/cache': 'in the way' });
    const report = await box.lapping(RUN);
    expect(report.verdict).toBe('pass');
    expect(report.notes.join()).toContain('Answers are not cached');
  });

  test('loses old entries after a run, and all of them to gc --keep 0', async () => {
    const box = uncommitted();
    await box.lapping(REVIEW);
    const old = entries(box);
    for (const file of [...old, join(CACHE, '.gitignore')]) utimesSync(box.path(file), 1, 1);
    await box.lapping(['review', '--stages', 'rules']);
    expect(entries(box)).toEqual([]);
    await box.lapping(REVIEW);
    expect((await box.lapping(['gc'])).removed.cacheEntries).toBe(0);
    expect((await box.lapping(['gc', '--keep', '0'])).removed.cacheEntries).toBe(old.length);
    expect(entries(box)).toEqual([]);
  });
});
