import { deepStrictEqual } from 'node:assert';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replay } from '../../src/loop/fold/fold.ts';
import { eventSchema } from '../../src/model/event.ts';
import { checkPromises } from './model/promises.ts';
import { reachedIn } from './model/reach.ts';
import { retelling } from './model/retell.ts';
import { scenarios } from './model/scenarios.ts';
import { simulation } from './model/simulation.ts';
import { playUser } from './model/user.ts';

// Agents, checks and the repository are simulated here. model-cli.test.ts holds the simulation to the built CLI.
// For a longer search: MODEL_SEED=7 MODEL_RUNS=50000 npm test -- model.test

const SEED = Number(process.env.MODEL_SEED ?? 4);
const RUNS = Number(process.env.MODEL_RUNS ?? 2000);

const each = (firsts, seconds) => firsts.flatMap((first) => seconds.map((second) => `${first} ${second}`));
const HARD_CASES = [
  ...each(
    ['finish', 'review'],
    ['pass', 'findings', 'incomplete', 'paused', 'mutated', 'open', 'rejected', 'deferred'],
  ),
  ...each(['review', 'verify', 'fix'], ['answer', 'garbage', 'crash', 'down', 'limit', 'blocked', 'interrupt']),
  ...each(['review', 'verify'], ['mutate']),
  ...each(['stopped by'], ['question', 'budget', 'limit', 'changed', 'interrupted']),
  ...each(['decide'], ['dismiss', 'reopen', 'widen', 'stopgap', 'defer']),
  ...each(['pre-commit', 'post-commit'], ['fix']),
  ...['pass on resume', 'skip', 'killed', 'rolled back', 'red before', 'cap reached', 'a round past every cap'],
];

const asJson = (value) => JSON.parse(JSON.stringify(value));

async function playOut(scenario) {
  const lapping = simulation(scenario);
  await retelling(lapping, async () => checkPromises(scenario, await playUser(scenario, lapping, { calmsDown: true })));
  const stored = asJson(lapping.events()).map((event) => eventSchema.parse(event));
  deepStrictEqual(asJson(replay(stored)), asJson(lapping.state()));
  return lapping.log();
}

test('whatever agents and user do, the loop ends, keeps its caps, and passes only what was reviewed', async () => {
  const reached = {};
  await fc.assert(
    fc.asyncProperty(scenarios(), async (scenario) => {
      for (const label of reachedIn(scenario, await playOut(scenario))) reached[label] = (reached[label] ?? 0) + 1;
    }),
    { seed: SEED, numRuns: RUNS, unbiased: true, includeErrorInReport: true },
  );
  expect(HARD_CASES.filter((label) => !(reached[label] >= 3))).toEqual([]);
}, 600_000);

// Found by the search above.

const answering = (fields) => ({ act: 'answer', ...fields });
const raising = (file) => answering({ claims: [{ file, severity: 'major' }] });
const PLAIN = {
  ...{ command: 'finish', mode: 'pre-commit', onStretch: 'widen', checks: [], resumes: [] },
  verify: [answering({ each: [{ verdict: 'confirmed', scope: 'in-scope' }] })],
};

test('once the only stage that reviewed is skipped, an optional stage that failed is asked again', async () => {
  const stages = [
    { name: 'one', cap: 1, need: 'optional', turns: [{ act: 'down', claims: [] }, answering({ claims: [] })] },
    { name: 'two', cap: 1, need: 'required', turns: [raising('lock.c')] },
  ];
  const resumes = [{ skip: 1, decision: { choice: 'dismiss', pick: 0 } }];
  const log = await playOut({ ...PLAIN, stages, fix: [answering({ each: ['decline'] })], resumes });
  expect(log.flatMap(({ report }) => report?.verdict ?? [])).toEqual(['findings', 'pass']);
});
