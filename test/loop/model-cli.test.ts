import fc from 'fast-check';
import { expect, test } from 'vitest';
import { builtCli } from './model/built-cli.ts';
import { checkPromises } from './model/promises.ts';
import { reachedIn } from './model/reach.ts';
import { retelling } from './model/retell.ts';
import { scenarios } from './model/scenarios.ts';
import { simulation } from './model/simulation.ts';
import { playUser } from './model/user.ts';
import { USERS_FILE } from './model/world.mjs';

// Generated scenarios on real repositories, judged by the same model as in model.test.ts. Each must also end as its
// simulation does: where they part, either the loop or its stand-in under model/ is wrong.

const WANTED = [
  ...['pre-commit fix', 'post-commit fix', 'rolled back', 'cap reached', 'pass on resume'],
  ...['finish findings', 'finish incomplete', 'finish mutated', 'review findings', 'review pass'],
  ...['stopped by question', 'stopped by changed'],
];

/** Real runs are slow, so the simulation picks a few short scenarios that reach all of `WANTED` between them. */
async function pickScenarios() {
  const pool = [];
  for (const scenario of fc.sample(scenarios({ isForCli: true }), { seed: 4, numRuns: 300, unbiased: true })) {
    const log = await playUser(scenario, simulation(scenario));
    pool.push({ scenario, log, labels: reachedIn(scenario, log) });
  }
  const picked = [];
  for (let missing = WANTED; missing.length > 0; ) {
    const gain = ({ labels }) => missing.filter((label) => labels.has(label));
    const worth = (candidate) => gain(candidate).length / (candidate.log.length + 5);
    const best = pool.reduce((first, second) => (worth(second) > worth(first) ? second : first));
    if (worth(best) === 0) throw new Error(`No scenario reaches: ${missing.join(', ')}`);
    picked.push([gain(best).join(', '), best]);
    missing = missing.filter((label) => !best.labels.has(label));
  }
  return picked;
}

const endings = (log) =>
  log
    .filter(({ kind }) => kind === 'end')
    .map(({ report, commits, files }) => ({
      verdict: report?.verdict,
      outcomes: report?.findings.map(({ id, outcome }) => `${id} ${outcome}`),
      commits,
      fixes: { ...files, [USERS_FILE]: undefined },
    }));

test.each(await pickScenarios())('the built CLI keeps the promises: %s', async (_, { scenario, log }) => {
  const lapping = builtCli(scenario);
  await retelling(lapping, async () => checkPromises(scenario, await playUser(scenario, lapping)));
  expect(endings(lapping.log())).toEqual(endings(log));
});

// Found by a longer search.
test('a check that was red all along is excused when the fixes undo each other', async () => {
  const answering = (fields) => ({ act: 'answer', ...fields });
  const scenario = {
    ...{ command: 'finish', mode: 'pre-commit', onStretch: 'widen', noCommit: true, resumes: [] },
    stages: [
      {
        name: 'one',
        cap: 2,
        need: 'required',
        turns: [answering({ claims: [{ file: 'lock.c', severity: 'major' }] })],
      },
    ],
    verify: [answering({ each: [{ verdict: 'confirmed', scope: 'in-scope' }] })],
    fix: [answering({ each: ['good'] }), answering({ each: ['undo'] })],
    checks: [{ when: 'final', isAlwaysRed: true }],
  };
  const log = await playUser(scenario, builtCli(scenario));
  checkPromises(scenario, log);
  expect(log.at(-1).report).toMatchObject({ verdict: 'pass', checks: [{ status: 'red', wasRedBefore: true }] });
});
