import { type ListedStep, parsePlan } from '../../contract/plan-file.ts';
import { branchTip } from '../../git/branch-switch.ts';
import { firstCommitTouching } from '../../git/commit-list.ts';
import type { PlanStep } from '../../model/build-plan.ts';
import { buildPlanOf, isSameStep, openUnit } from '../../model/build-state.ts';
import { LappingError } from '../../model/error.ts';
import { shortRun } from '../../model/short-ids.ts';
import { fixedPaths } from '../../model/state.ts';
import { listSome, unique } from '../../model/text.ts';
import type { Unit } from '../../model/unit.ts';
import { branchFor } from '../../report/build/record.ts';
import { latestUndos, type PastRun, recentRuns, undoneBy } from '../history/past-runs.ts';
import type { Run } from '../run.ts';

// Running the command again is the natural thing to do after Ctrl-C, and must not bury what the last run left.

const RUNS_TO_SEARCH = 50;
const MAX_NAMED_PATHS = 500;

function* earlierBuilds({ repository: { gitDir }, state: own }: Run): Generator<PastRun> {
  const undos = latestUndos(gitDir);
  for (const past of recentRuns(gitDir, RUNS_TO_SEARCH))
    if (past.state.plan.build && past.state.run !== own.run && !undoneBy(undos, past.state.run)) yield past;
}

export interface UnfinishedStep extends Pick<Unit, 'title' | 'branch'> {
  run: string;
  /** The commit before its first, as the history is now. Undefined when the plan has moved on without it. */
  base?: string | null;
}

/** The first try at a step whose work is in this history and has had no PASS. */
export async function findUnfinishedStep(run: Run, steps: readonly ListedStep[]): Promise<UnfinishedStep | undefined> {
  const { planFile } = buildPlanOf(run.state);
  if (run.state.build.units.length > 0) return undefined;
  let found: UnfinishedStep | undefined;
  for (const { state } of earlierBuilds(run)) {
    const unit = state.build.units.at(-1);
    if (!unit || !state.frozen || state.plan.build?.planFile !== planFile) continue;
    const listed = steps.find((step) => isSameStep(step, unit.step));
    // What an abandoned step left is taken back, unless its first rounds were on another branch than its revert.
    const isReverted = unit.outcome === 'abandoned' && unit.isClosed && !unit.branch?.commitsBefore;
    const isDone = listed?.isDone || (unit.record !== undefined && unit.isClosed);
    const base =
      isReverted || isDone || unit.commits.length === 0
        ? undefined
        : await findBase(
            run,
            unit,
            unique([...fixedPaths(state), ...state.frozen.change.paths]).filter((path) => path !== planFile),
          );
    if (base !== undefined) {
      // Under another title it is still the same step, if nothing else has been committed since.
      const since = await run.store
        .changedPaths(state.frozen.snapshot.headTree, run.frozen.tree)
        .catch(() => undefined);
      const isSame = listed !== undefined || since?.every((path) => path === planFile);
      if (isSame || !found)
        found = { run: state.run, title: unit.title, branch: unit.branch, base: isSame ? base : undefined };
    }
    // Whatever came before a step that passed was reviewed with it.
    if (state.build.units.some(({ record }) => record !== undefined)) break;
  }
  return found;
}

/** An amend or a rebase gives its commits other ids, so they are known by their files. Undefined when none is here. */
async function findBase(
  { repository: { git }, frozen }: Run,
  { base }: Unit,
  paths: readonly string[],
): Promise<string | null | undefined> {
  const { head } = frozen.snapshot;
  if (head === null) return undefined;
  const first = await firstCommitTouching(git, base, head, paths.slice(0, MAX_NAMED_PATHS));
  return first ? git.resolve(`${first}^`) : undefined;
}

/** A second build would start from HEAD, beside the first one's work, and could never land on it. */
export function refuseOverUnfinishedWork(run: Run): void {
  if (run.state.build.units.length > 0) return;
  const last = [...earlierBuilds(run)].find(({ state }) => state.fixes.length > 0);
  if (!last || last.state.verdict === 'pass') return;
  const isUncommitted = openUnit(last.state) && last.state.fixes.some(({ isCommitted }) => !isCommitted);
  const left = fixedPaths(last.state).filter((path) => run.frozen.setAside.ownWork?.includes(path));
  if (!isUncommitted || left.length === 0 || last.state.frozen?.snapshot.head !== run.frozen.snapshot.head) return;
  const id = shortRun(last.state.run);
  throw new LappingError(
    `Build ${last.state.run} has not ended, and its work is in your tree: ${listSome(unique(left))}.`,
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
