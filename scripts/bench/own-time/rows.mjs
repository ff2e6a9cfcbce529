// Each row gives the bars that it measures: a `value` that may not pass its `limit`.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { AGENT_WAIT_MS, withBareSandbox, withProject } from './project.mjs';
import { inTurns, median, timed } from './timing.mjs';

const fromRoot = (path) => new URL(`../../../${path}`, import.meta.url);

const ORDINARY = { files: 600, changed: 20 };
const RULES = [['review', '--stages', 'rules'], { calls: 0 }];
const FINISH = [['finish', '-m', 'Work out refunds'], { calls: 3, commits: 1 }];

const ms = (milliseconds) => `${Math.round(milliseconds)} ms`;

function bareNode({ run }) {
  return median([1, 2, 3].map(() => timed(() => run([process.execPath, '-e', '0'])).milliseconds));
}

function ratio(work, limit, unit, { subject, yardstick }) {
  return {
    work,
    limit,
    unit: `× ${unit}`,
    value: subject / yardstick,
    figures: `${ms(subject)} against ${ms(yardstick)}`,
  };
}

function version() {
  const { version: expected } = JSON.parse(readFileSync(fromRoot('package.json'), 'utf8'));
  return withBareSandbox((sandbox) => {
    function subject() {
      const { result, milliseconds } = timed(() => sandbox.run(['lapping', '--version']));
      assert.equal(result, `${expected}\n`);
      return milliseconds;
    }
    return [ratio('lapping --version', 2, 'node -e 0', inTurns(21, { subject, yardstick: () => bareNode(sandbox) }))];
  });
}

function againstNode(work, limit, command) {
  return withProject(ORDINARY, (project) => {
    const times = inTurns(9, { subject: () => project.lapping(...command), yardstick: () => bareNode(project) });
    return [ratio(work, limit, 'node -e 0', times)];
  });
}

/** `BENCH_REPOSITORY` names a repository whose files stand in for the generated ones around the change. */
function largeFinish() {
  const around = process.env.BENCH_REPOSITORY && resolve(process.env.BENCH_REPOSITORY);
  const size = around ? { files: ORDINARY.changed, around } : { files: 30_000 };
  return withProject({ ...ORDINARY, ...size }, ({ home, repository, run, git, lapping }) => {
    function yardstick() {
      const clone = join(home, 'clone');
      const { milliseconds } = timed(() => run(['git', 'clone', '--quiet', '--shared', repository, clone]));
      rmSync(clone, { recursive: true });
      return milliseconds;
    }
    const times = inTurns(5, { subject: () => lapping(...FINISH), yardstick });
    const files = git('ls-files').split('\n').length.toLocaleString('en-US');
    return [ratio(`a clean three-stage finish, ${files} files`, 2, 'git clone --shared', times)];
  });
}

function largeDiff() {
  const withDiff = (megabytes, use) => {
    const changed = megabytes * 100;
    return withProject({ files: changed, changed, refunds: 23 }, (project) => {
      assert.ok(Math.abs(project.git('diff').length / 2 ** 20 / megabytes - 1) < 0.05, 'The diff is not of that size.');
      return use(project);
    });
  };
  return withDiff(0.5, (small) =>
    withDiff(5, (large) => {
      const times = inTurns(3, { subject: () => large.lapping(...RULES), yardstick: () => small.lapping(...RULES) });
      const peakFile = join(large.home, 'peak');
      const preload = `--import=${fromRoot('test/limits/support/peak-memory.mjs')}`;
      large.lapping(...RULES, { env: { ...large.env, NODE_OPTIONS: preload, PEAK_MEMORY_FILE: peakFile } });
      const peak = Math.round(Number(readFileSync(peakFile, 'utf8')));
      return [
        ratio('rules on a diff of 5 MB', 10, 'the time for 0.5 MB', times),
        { work: 'its memory', limit: 400, unit: 'MB', value: peak, figures: "the peak of lapping's own process" },
      ];
    }),
  );
}

function panel() {
  return withProject(ORDINARY, ({ lapping }) => {
    const review = (agent) => () => lapping(['review', '--panel', '--stages', `rules,${agent}`], { calls: 4 });
    const { slow, own } = inTurns(3, { slow: review('slow'), own: review('first') });
    return [
      {
        work: '--panel with four 2-second finders, less our own time',
        limit: 1.3,
        unit: '× one finder',
        value: (slow - own) / AGENT_WAIT_MS,
        figures: `${ms(slow)}, and ${ms(own)} with instant finders`,
      },
    ];
  });
}

export const ROWS = {
  version,
  rules: () => againstNode('review --stages rules, 20 changed files', 15, RULES),
  finish: () => againstNode('a clean three-stage finish, 600 files', 40, FINISH),
  'large-finish': largeFinish,
  'large-diff': largeDiff,
  panel,
};
