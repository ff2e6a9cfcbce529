import { parsePlan } from '../../contract/plan-file.ts';
import { reasonForBranch } from '../../contract/topics.ts';
import { branchTip, freeBranchName } from '../../git/branch-switch.ts';
import type { PlanStep } from '../../model/build-plan.ts';
import { buildPlanOf, nameOf, requireUnit, type Unit } from '../../model/build-state.ts';
import { LappingError } from '../../model/error.ts';
import { slugOf } from '../../report/build/record.ts';
import { Halted, type Run } from '../run.ts';
import { commitStep } from '../steps/commit.ts';
import { requireUnchanged } from '../steps/compare.ts';
import { publish } from './publish.ts';
import { switchTo } from './switch.ts';

const PREFIX = 'lapping/';

/** The policy is applied before each commit, when the paths that the step touches are known. */
export async function commitWorkStep(run: Run): Promise<void> {
  const unit = requireUnit(run.state);
  const { head, branch } = run.frozen.snapshot;
  const plan = buildPlanOf(run.state);
  const isStacked = branch?.startsWith(PREFIX) && plan.branchFor !== 'never';
  const reason =
    reasonForBranch(plan, unit, run.frozen.change.paths) ??
    (isStacked ? `it builds on ${branch}, which is not merged` : undefined);
  if (unit.branch || !reason) return commitStep(run);
  if (head === null || branch === null) {
    run.note(`${nameOf(unit)} would go on a branch, as ${reason}, but there is no commit to branch from.`);
    return commitStep(run);
  }
  await requireUnchanged(run);
  const to = await freeBranchName(run.repository, `${PREFIX}${slugOf(unit)}`);
  const earlier = unit.commits.length > 0 ? ` Its earlier rounds are on ${branch} already.` : '';
  run.note(`${nameOf(unit)} goes on the branch ${to}, as ${reason}.${earlier}`);
  const problem = await switchTo(run, { from: branch, head, to, was: null, at: head });
  if (problem)
    throw new Halted({
      kind: 'changed',
      message: `${to} could not be made: ${problem}.`,
      suggestion: '`lapping resume` tries again.',
    });
}

/** On the branch that it left, a step that awaits its merge is still unticked, and would be paid for twice. */
export async function refusePassedElsewhere(run: Run, step: PlanStep): Promise<void> {
  const { planFile = '' } = buildPlanOf(run.state);
  const branch = `${PREFIX}${slugOf({ step, title: step.title })}`;
  const tip = await branchTip(run.repository, branch);
  if (tip === null || branch === run.frozen.snapshot.branch) return;
  const text = (await run.store.readTexts(await run.store.treeOf(tip), [planFile])).get(planFile);
  const head = run.frozen.snapshot.head;
  if (text === undefined || (head !== null && (await run.history.isAncestor(tip, head)))) return;
  if (!isTickedIn(text, planFile, step)) return;
  throw new LappingError(
    `Step ${step.number} is done already, on the branch ${branch}, which is not merged here.`,
    `Merge it, or go on from it with \`git switch ${branch}\`. To build the step anew, delete that branch.`,
  );
}

function isTickedIn(text: string, file: string, { title, twins }: PlanStep): boolean {
  try {
    return parsePlan(text, file).some((step) => step.isDone && step.title === title && step.twins === twins);
  } catch (error) {
    if (error instanceof LappingError) return false;
    throw error;
  }
}

export async function closeUnitStep(run: Run): Promise<void> {
  const unit = requireUnit(run.state);
  const { branch, outcome } = unit;
  if (branch && !branch.isLeft) {
    const isMergeDue = outcome !== 'abandoned' && (await publish(run, unit, branch));
    if (isMergeDue || outcome === 'abandoned') await leaveBranch(run, unit, branch);
  }
  run.emit({ type: 'unit-closed' });
}

/** A merge only ever moves the base up to the step, so no file changes and there is no conflict to leave behind. */
async function leaveBranch(run: Run, unit: Unit, { name, base }: NonNullable<Unit['branch']>): Promise<void> {
  await requireUnchanged(run);
  const { head } = run.frozen.snapshot;
  const was = await branchTip(run.repository, base);
  const isMerge = unit.outcome !== 'abandoned';
  const problem =
    head === null || was === null
      ? `${base} is gone`
      : isMerge && head !== unit.commits.at(-1)
        ? `${name} has commits that came after the review`
        : isMerge && !(await run.history.isAncestor(was, head))
          ? `${base} has moved on since`
          : await switchTo(run, { from: name, head, to: base, was, at: isMerge ? head : was });
  if (problem) run.note(`${name} is still checked out, and ${base} is unchanged: ${problem}.`);
  else if (unit.publication?.url) run.note(`\`git pull\` brings the pull request's merge commit into ${base}.`);
}
