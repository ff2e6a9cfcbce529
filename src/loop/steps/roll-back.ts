import { planLanding } from '../../git/land.ts';
import { replay } from '../../git/replay.ts';
import { holdsExpectedBytes, invertLandings } from '../../git/writes.ts';
import { type CheckResult, type CheckStandings, checkKey } from '../../model/check.ts';
import type { Move } from '../../model/finding.ts';
import type { Landing } from '../../model/fix.ts';
import { findingsWithIds, type LandedFix } from '../../model/state.ts';
import { listSome } from '../../model/text.ts';
import { unfixed } from '../../triage/decisions.ts';
import { findSuspicion, resultAt } from '../checks/check-plan.ts';
import { park } from '../fixes/park.ts';
import type { Run } from '../run.ts';
import { requireUnchanged } from './compare.ts';

/** Takes the suspected fixes out of the tree, so that the red checks can run without them. */
export async function rollBackStep(run: Run): Promise<void> {
  const suspicion = findSuspicion(run.state);
  if (!suspicion) return;
  const { red, fixes } = suspicion;
  await requireUnchanged(run);
  const plan = await planRollback(run, fixes);
  if (typeof plan === 'string') {
    run.note(`Nothing was rolled back for \`${red[0]?.run}\`: ${plan}.`);
    return run.emit({
      type: 'red-checks-judged',
      standings: { ...run.state.checkStandings, ...allBroken(red) },
      watch: [],
      moves: [],
    });
  }
  const moves = fixes.flatMap(({ standingsBefore }) => standingsBefore);
  run.emit({ type: 'landing-intended', landing: { ...plan, rollback: { count: fixes.length, red }, moves } });
}

/** The tree without the fixes and the writes that lead there, or why they have to stay. */
async function planRollback(run: Run, fixes: readonly LandedFix[]): Promise<Pick<Landing, 'tree' | 'writes'> | string> {
  if (fixes.some(({ isByHand }) => isByHand)) return 'your own edits never are';
  if (fixes.some(({ takenBack }) => takenBack.length > 0)) return 'you have taken part of a fix out yourself';
  let { tree } = run.frozen;
  for (const fix of fixes.toReversed()) {
    const replayed = await replay(run.store, fix.to, fix.from, tree);
    if (replayed.conflicts.length > 0) return `later edits to ${listSome(replayed.conflicts)} build on a fix`;
    tree = replayed.tree;
  }
  // The saved bytes are exact. Only where the user has edited a fixed file since is the fix merged out of it.
  const writes = invertLandings(fixes.map((fix) => fix.writes));
  if (writes && holdsExpectedBytes(run.repository.root, writes)) return { tree, writes };
  const merged = await planLanding(run.store, run.journal, run.frozen.tree, tree);
  return 'conflict' in merged ? merged.conflict : { tree, writes: merged.writes };
}

function allBroken(results: readonly CheckResult[]): CheckStandings {
  return Object.fromEntries(results.map((result) => [checkKey(result), 'broken']));
}

/** The checks have run without the fixes. One that is green now was broken by them. */
export async function judgeTrialStep(run: Run): Promise<void> {
  const { trial, checkStandings } = run.state;
  if (!trial) return;
  const broken = trial.red.filter((red) => resultAt(run.state, run.frozen.tree, checkKey(red))?.status === 'green');
  const unexplained = trial.red.filter(
    (red) => !broken.includes(red) && checkStandings[checkKey(red)] !== 'red-before',
  );
  const standings = { ...checkStandings, ...allBroken(unexplained) };
  const [[check], [fix, ...others]] = [broken, trial.fixes];
  if (!check || !fix || others.length > 0)
    return run.emit({ type: 'red-checks-judged', standings, watch: broken.map(checkKey), moves: [] });
  // What the other checks showed with the fix in place goes with it.
  const tried = trial.red.map(checkKey);
  const kept = Object.entries(standings).filter(([key]) => tried.includes(key));
  run.emit({
    type: 'red-checks-judged',
    standings: { ...fix.checkStandingsBefore, ...Object.fromEntries(kept) },
    brokenByFix: check.run,
    watch: [],
    moves: await blame(run, fix, check),
  });
}

/** Each finding gets one more try, by itself and with the check's output. */
async function blame(
  run: Run,
  fix: LandedFix,
  { run: command, output, status, isWithheld }: CheckResult,
): Promise<Move[]> {
  const isTimeOut = status === 'timed-out' || undefined;
  const failedCheck = { run: command, output, isTimeOut, isWithheld };
  const findings = findingsWithIds(run.state, fix.ids);
  const isLastTry = findings.some(({ standing }) => standing.failedCheck);
  const parked = isLastTry ? await park(run, fix.from, fix.to) : undefined;
  const harm = isTimeOut ? `made \`${command}\` time out` : `turned \`${command}\` red`;
  const reason = `its fix ${harm} and was rolled back, on the second try too`;
  return findings.map((finding) => {
    const { id, standing } = finding;
    // A widened patch must not simply be revived; a stopgap keeps the full fix for the follow-up.
    const kept = standing.approach === 'widen' ? undefined : standing.parked;
    if (!standing.failedCheck) return { id, standing: { ...standing, alone: true, failedCheck, parked: kept } };
    if (standing.approach === 'stopgap')
      return unfixed({ ...finding, standing: { ...standing, failedCheck: undefined } }, reason);
    return { id, standing: { status: 'open', reason, failedCheck, parked } };
  });
}
