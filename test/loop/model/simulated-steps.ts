// SIMULATED stand-ins for the steps that need git, a subprocess or the gate. Each records what the real one would.
import { parseFix } from '../../../src/agents/answers.ts';
import { consultHelper, strand } from '../../../src/loop/calls/helpers.ts';
import { findSuspicion, resultAt } from '../../../src/loop/checks/check-plan.ts';
import { Halted } from '../../../src/loop/run.ts';
import { checkKey } from '../../../src/model/check.ts';
import { NO_SIZE } from '../../../src/model/size.ts';
import { findingsThatAre, findingsWithIds, fixToLand } from '../../../src/model/state.ts';
import { deferUnasked, markFixed, oneByOne, unfixed } from '../../../src/triage/decisions.ts';
import { BUGS, CHANGED, checkEntry, fixesIn, OUTSIDE_FILE, USERS_FILE } from './world.mjs';

const CHANGE_PATHS = [...Object.keys(BUGS), USERS_FILE];

export const halted = (kind) => new Halted({ kind, message: kind, suggestion: 'simulated' });

export const SIMULATED_STEPS = {
  freeze,
  compare(run) {
    if (run.state.plan.preset !== 'review') requireUnchanged(run);
    run.simulate({ type: 'repository-unchanged' });
  },
  'find-contract': (run) => run.simulate({ type: 'contract-settled', ...run.state.plan.given, hash: '' }),
  'scan-secrets': (run) => run.simulate({ type: 'secrets-scanned', findings: [], moves: [] }),
  recall: (run) => run.simulate({ type: 'settled-recalled', findings: [] }),
  fix: async (run, step) => run.simulate({ type: 'fix-measured', ...(await fix(run, step)) }),
  land(run) {
    requireUnchanged(run);
    planLanding(run);
  },
  'finish-landing': finishLanding,
  check,
  'roll-back': rollBack,
  'judge-trial': judgeTrial,
  'write-message': (run) => run.simulate({ type: 'message-written', message: 'Simulated' }),
  approve: (run) =>
    run.simulate({ type: 'approval-given', approval: { choice: 'commit', tree: run.frozen.tree, moves: [] } }),
  commit(run) {
    requireUnchanged(run);
    const { git, frozen } = run;
    if (frozen.tree === git.headTree) return run.simulate({ type: 'nothing-to-commit', snapshot: git.snapshot() });
    git.commit(frozen.tree);
    run.simulate({ type: 'committed', commit: git.snapshot().head, subject: 'Simulated', snapshot: git.snapshot() });
  },
};

function requireUnchanged({ git, frozen }) {
  if (git.snapshot().tree !== frozen.snapshot.tree) throw halted('changed');
}

function freeze(run) {
  const { frozen: earlier, commits } = run.state;
  const snapshot = run.git.snapshot();
  const { tree, headTree } = snapshot;
  const isEdited = earlier !== undefined && tree !== earlier.tree;
  const isBatch = earlier && !isEdited ? earlier.change.mode === 'post-commit' : tree === headTree;
  const mode = isBatch || (commits.length > 0 && tree === headTree) ? 'post-commit' : 'pre-commit';
  const listed = { commits: [], paths: CHANGE_PATHS, files: CHANGE_PATHS, skipped: [], sketch: [] };
  const open = isEdited ? findingsThatAre(run.state, 'open') : [];
  run.simulate({
    type: 'frozen',
    change: { mode, base: 'base', baseName: 'base', coverage: 'everything', isEmpty: false, ...listed },
    setAside: { ignored: [], private: [], leftOut: [] },
    ...{ snapshot, tree, unfixedTree: run.git.store({ ...CHANGED, [USERS_FILE]: run.git.disk[USERS_FILE] }), isEdited },
    moves: open.map(({ id }) => ({ id, standing: { status: 'new', reason: 'edited' } })),
  });
}

async function fix(run, { id: step, findings: batch }) {
  const { git, frozen } = run;
  const { approach, parked } = batch[0].standing;
  const revived = approach === 'widen' && parked && git.replay(parked.from, parked.to, frozen.tree);
  if (revived) return ruleOn(run, batch, batch, revived);

  const result = await consultHelper(run, run.consultant, { step, role: 'fix', findings: batch }, parseFix);
  if ('failure' in result) return { moves: strand(batch, 'fix', result.failure) };
  const { value, write } = result.answer;
  const fixed = batch.filter(({ id, file }) => value.fixed.includes(id) && file in write);
  const moves = batch.filter((finding) => !fixed.includes(finding)).map((finding) => unfixed(finding, 'no fix'));
  if (fixed.length === 0) return { moves };
  const ruling = ruleOn(run, batch, fixed, git.store({ ...git.files(frozen.tree), ...write }));
  return { accepted: ruling.accepted, moves: [...moves, ...ruling.moves] };
}

/** The gate, down to two of its rules: a file outside the contract, and undoing an earlier fix. */
function ruleOn({ git, frozen: { tree: from } }, batch, fixed, to) {
  const paths = git.changedPaths(from, to);
  const isUndone = (path) => fixesIn(git.files(to)[path]).length < fixesIn(git.files(from)[path]).length;
  const fits = !paths.includes(OUTSIDE_FILE) && !paths.some(isUndone);
  if (fits || fixed.every(({ standing }) => standing.approach === 'widen'))
    return { accepted: { ids: fixed.map(({ id }) => id), from, to, paths, filesById: {} }, moves: [] };
  if (batch.length > 1) return { moves: oneByOne(fixed) };
  const [finding] = fixed;
  const { approach, parked, failedCheck } = finding.standing;
  const standing = { status: 'stretching', reason: 'too far', parked: { from, to, patchFile: '' }, failedCheck };
  if (approach !== 'stopgap') return { moves: [{ id: finding.id, standing }] };
  return { moves: [parked ? unfixed(finding, 'too far') : deferUnasked({ ...finding, standing })] };
}

function planLanding(run) {
  const fix = fixToLand(run.state);
  const findings = findingsWithIds(run.state, fix.ids);
  const from = run.frozen.tree;
  const tree = run.git.replay(fix.from, fix.to, from);
  if (!tree) {
    const moves = findings.map(({ id }) => ({ id, standing: { status: 'new', reason: 'edited' } }));
    return run.simulate({ type: 'landing-refused', moves });
  }
  const landing = { tree, writes: [], fix: { ...fix, from, to: tree }, moves: findings.map(markFixed) };
  run.simulate({ type: 'landing-intended', landing });
}

function finishLanding(run) {
  const { landing } = run.state;
  if (!landing) return;
  run.git.write(run.frozen.tree, landing.tree);
  run.simulate({ type: 'landed', snapshot: run.git.snapshot(landing.tree), sketch: [], size: NO_SIZE });
}

/** Fixes that HEAD holds go back into the tree before a run stops or resumes. */
export function returnCommittedFixes(run) {
  const { landing, trial, returning, checkStandings: standings } = run.state;
  if (landing || ![...(trial?.fixes ?? []), ...returning].some(({ isCommitted }) => isCommitted)) return;
  if (trial) run.simulate({ type: 'red-checks-judged', standings, watch: [], moves: [] });
  while (run.state.returning[0]?.isCommitted) {
    planLanding(run);
    finishLanding(run);
  }
}

function check(run, { checks }) {
  requireUnchanged(run);
  const { fixes, trial, checkStandings } = run.state;
  const { tree, unfixedTree, snapshot } = run.frozen;
  const isUnfixed = fixes.length === 0 ? !trial || trial.tree === tree : tree === unfixedTree;
  const standings = {};
  const results = checks.map((planned) => {
    const { isRed } = run.record(checkEntry(run.scenario, Number(planned.run.at(-1)), run.git.disk));
    const key = checkKey(planned);
    if (!isRed) standings[key] = 'green';
    else if (isUnfixed && !checkStandings[key]) standings[key] = 'red-before';
    return { run: planned.run, isDoneWhen: planned.isDoneWhen, status: isRed ? 'red' : 'green', output: '' };
  });
  run.simulate({ type: 'checked', tree, results, standings, leftOut: [], rewritten: [], snapshot });
}

function rollBack(run) {
  requireUnchanged(run);
  const { red, fixes } = findSuspicion(run.state);
  const tree = fixes.reduceRight((onto, fix) => run.git.replay(fix.to, fix.from, onto), run.frozen.tree);
  const moves = fixes.flatMap(({ standingsBefore }) => standingsBefore);
  run.simulate({
    type: 'landing-intended',
    landing: { tree, writes: [], rollback: { count: fixes.length, red }, moves },
  });
}

function judgeTrial(run) {
  const { trial, checkStandings } = run.state;
  const tried = trial.red.map(checkKey);
  const broken = tried.filter((key) => resultAt(run.state, run.frozen.tree, key)?.status === 'green');
  const standings = { ...checkStandings };
  for (const key of tried) if (!broken.includes(key) && standings[key] !== 'red-before') standings[key] = 'broken';
  if (broken.length === 0 || trial.fixes.length > 1)
    return run.simulate({ type: 'red-checks-judged', standings, watch: broken, moves: [] });

  const [fix] = trial.fixes;
  const failedCheck = { run: trial.red[tried.indexOf(broken[0])].run, output: '' };
  const moves = findingsWithIds(run.state, fix.ids).map(({ id, standing }) => {
    const parked = standing.approach === 'widen' ? undefined : standing.parked;
    if (!standing.failedCheck) return { id, standing: { ...standing, alone: true, failedCheck, parked } };
    return { id, standing: { status: 'open', reason: 'it broke a check twice', failedCheck } };
  });
  run.simulate({
    type: 'red-checks-judged',
    standings: { ...fix.checkStandingsBefore, ...Object.fromEntries(tried.map((key) => [key, standings[key]])) },
    brokenByFix: failedCheck.run,
    watch: [],
    moves,
  });
}
