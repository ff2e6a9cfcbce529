import { type ListedStep, parsePlan } from '../../contract/plan-file.ts';
import { branchTip } from '../../git/branch-switch.ts';
import type { PlanStep } from '../../model/build-plan.ts';
import { buildPlanOf, isSameStep, openUnit } from '../../model/build-state.ts';
import { LappingError } from '../../model/error.ts';
import { fixedPaths } from '../../model/state.ts';
import { listSome } from '../../model/text.ts';
import type { Unit } from '../../model/unit.ts';
import { branchFor } from '../../report/build/record.ts';
import { latestUndos, type PastRun, recentRuns, undoneBy } from '../past-runs.ts';
import type { Run } from '../run.ts';

// Running the command again is the natural thing to do after Ctrl-C, and must not bury what the last run left.

const RUNS_TO_SEARCH = 50;

function* earlierBuilds({ repository: { gitDir }, state: own }: Run): Generator<PastRun> {
  const undos = latestUndos(gitDir);
  for (const past of recentRuns(gitDir, RUNS_TO_SEARCH))
    if (past.state.plan.build && past.state.run !== own.run && !undoneBy(undos, past.state.run)) yield past;
}

/** The first try at a step whose commits are here and have had no PASS. Its base has to be the next step's too. */
export async function findUnfinishedStep(
  run: Run,
  steps: readonly ListedStep[],
): Promise<{ run: string; unit: Unit } | undefined> {
  const { head } = run.frozen.snapshot;
  if (head === null || run.state.build.units.length > 0) return undefined;
  let found: { run: string; unit: Unit } | undefined;
  for (const { state } of earlierBuilds(run)) {
    if (state.plan.build?.planFile !== buildPlanOf(run.state).planFile) continue;
    for (const unit of state.build.units.toReversed()) {
      const [first] = unit.commits;
      const isTickedByHand = steps.some((step) => step.isDone && isSameStep(step, unit.step));
      if (!first || !(await run.history.isAncestor(first, head).catch(() => false))) continue;
      if ((unit.record && unit.isClosed) || isTickedByHand) return found;
      // What an abandoned step left is taken back, unless its first rounds were on another branch than its revert.
      const isReverted = unit.outcome === 'abandoned' && unit.isClosed && !unit.branch?.commitsBefore;
      if (!isReverted) found = { run: state.run, unit };
    }
  }
  return found;
}

/** A second build would start from HEAD, beside the first one's work, and could never land on it. */
export function refuseOverUnfinishedWork(run: Run): void {
  const [last] = earlierBuilds(run);
  if (!last || last.state.verdict === 'pass' || run.state.build.units.length > 0) return;
  const isUncommitted = openUnit(last.state) && last.state.fixes.some(({ isCommitted }) => !isCommitted);
  const left = fixedPaths(last.state).filter((path) => run.frozen.setAside.ownWork?.includes(path));
  if (!isUncommitted || left.length === 0 || last.state.frozen?.snapshot.head !== run.frozen.snapshot.head) return;
  const id = last.state.run.slice(-4);
  throw new LappingError(
    `Build ${last.state.run} has not ended, and its work is in your tree: ${listSome([...new Set(left)])}.`,
    `Go on with \`lapping resume ${id}\`, or take it out with \`lapping undo ${id}\`. To build on it as it is, commit it first.`,
  );
}

/** On the branch that it left, a step that awaits its merge is still unticked, and would be paid for twice. */
export async function refusePassedElsewhere(run: Run, step: PlanStep): Promise<void> {
  const { planFile = '' } = buildPlanOf(run.state);
  const { head, branch: here } = run.frozen.snapshot;
  const branch = branchFor({ step, title: step.title });
  const tip = await branchTip(run.repository, branch);
  if (tip === null || branch === here || (head !== null && (await run.history.isAncestor(tip, head)))) return;
  const text = (await run.store.readTexts(await run.store.treeOf(tip), [planFile])).get(planFile);
  if (!isTickedIn(text ?? '', planFile, step)) return;
  throw new LappingError(
    `Step ${step.number} is done already, on the branch ${branch}, which is not merged here.`,
    `Merge it, or go on from it with \`git switch ${branch}\`. To build the step anew, delete that branch.`,
  );
}

function isTickedIn(text: string, file: string, step: PlanStep): boolean {
  try {
    return parsePlan(text, file).some((each) => each.isDone && isSameStep(each, step));
  } catch (error) {
    if (error instanceof LappingError) return false;
    throw error;
  }
}
