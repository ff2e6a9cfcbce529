import fc from 'fast-check';
import { BUGS } from './world.mjs';

const weighted = (weights) => fc.constantFrom(...Object.entries(weights).flatMap(([key, n]) => Array(n).fill(key)));
const oneIn = (n, arbitrary = fc.constant(true)) =>
  fc.tuple(fc.nat(n - 1), arbitrary).map(([roll, value]) => (roll === n - 1 ? value : undefined));
const some = (arbitrary, minLength, maxLength) => fc.array(arbitrary, { minLength, maxLength, size: 'max' });

const severity = weighted({ major: 3, critical: 2, minor: 2, nit: 1 });
const edit = weighted({ harmless: 4, breaks: 1 });

const judgement = fc.option(
  fc.record({
    verdict: weighted({ confirmed: 7, refuted: 2, uncertain: 2 }),
    scope: weighted({ 'in-scope': 8, stretching: 2, 'out-of-scope': 1, 'not-actionable': 1 }),
    severity: oneIn(4, severity),
  }),
  { freq: 15 },
);

/**
 * A plan, the turns of its agents, and what the user does before each resume.
 * With `isForCli` it leaves out what a `command` agent cannot do: be denied a read, and stop lapping between two steps.
 */
export function scenarios({ isForCli = false } = {}) {
  const turn = (answers, canMutate, fields) =>
    fc.record({
      act: weighted({
        answer: answers,
        ...{ garbage: 2, crash: 1, down: 1, limit: 1, interrupt: 1 },
        mutate: Number(canMutate),
        blocked: isForCli ? 0 : 2,
      }),
      typing: oneIn(16, edit),
      ...fields,
    });
  const claims = fc.uniqueArray(fc.record({ file: fc.constantFrom(...Object.keys(BUGS)), severity }), {
    selector: ({ file }) => file,
    maxLength: 3,
  });
  const stage = fc.record({
    cap: fc.integer({ min: 1, max: 3 }),
    need: weighted({ required: 6, optional: 3, missing: 1 }),
    turns: some(turn(24, true, { claims }), 1, 4),
  });
  const fix = weighted({ good: 8, breaks: 3, outside: 2, undo: 2, nothing: 1, decline: 1 });
  const check = fc.record({ when: weighted({ each: 2, final: 1 }), isAlwaysRed: oneIn(6), isDoneWhen: oneIn(4) });
  const stop = isForCli ? fc.constant(undefined) : oneIn(6, fc.record({ atStep: fc.nat(25), isKill: fc.boolean() }));
  const decision = fc.record({
    choice: fc.constantFrom('dismiss', 'reopen', 'widen', 'stopgap', 'defer'),
    pick: fc.nat(5),
  });
  const resume = fc.record({
    edit: oneIn(4, edit),
    skip: oneIn(6, fc.nat(2)),
    decision: oneIn(2, decision),
    moreCalls: fc.nat(8),
    yes: oneIn(5),
    stop,
  });
  return fc.record({
    command: weighted({ finish: 3, review: 1 }),
    mode: fc.constantFrom('pre-commit', 'post-commit'),
    stages: fc
      .oneof({ arbitrary: fc.constant([]), weight: 1 }, { arbitrary: some(stage, 1, 3), weight: 24 })
      .map(named),
    hasOwnHelper: fc.boolean(),
    verify: some(turn(40, true, { each: some(judgement, 1, 3) }), 1, 4),
    fix: some(turn(40, false, { each: some(fix, 1, 3) }), 1, 4),
    checks: some(check, 0, 2),
    onStretch: fc.constantFrom('ask', 'defer', 'widen'),
    noCommit: oneIn(5),
    failOn: severity,
    maxCalls: oneIn(5, fc.nat(8)),
    stop,
    resumes: some(resume, 0, 3),
  });
}

/** A stage that is missing is a vendor's CLI that is not installed. */
function named(stages) {
  return stages.map((stage, index) => ({
    ...stage,
    name: (stage.need === 'missing' ? ['opencode', 'codex', 'claude'] : ['one', 'two', 'three'])[index],
  }));
}
