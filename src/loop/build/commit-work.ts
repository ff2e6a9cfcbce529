import { reasonForBranch } from '../../contract/topics.ts';
import { freeBranchName } from '../../git/branch-switch.ts';
import { CommitRefused } from '../../git/commit.ts';
import { buildPlanOf, nameOf, requireUnit } from '../../model/build-state.ts';
import { BRANCH_PREFIX, branchFor } from '../../report/build/record.ts';
import { maskSecrets } from '../../rules/mask.ts';
import { namesHiddenFile } from '../checks/telltale-output.ts';
import { Halted, type Run } from '../run.ts';
import { commitStep } from '../steps/commit.ts';
import { requireUnchanged } from '../steps/compare.ts';
import { switchTo } from './switch.ts';

/** A pre-commit hook that turns the work down is one more check, and the builder's to answer. */
export async function commitWorkStep(run: Run): Promise<void> {
  await branchIfDue(run);
  try {
    await commitStep(run);
  } catch (error) {
    if (!(error instanceof CommitRefused) || error.preCommitOutput === undefined) throw error;
    // A complaint about the owner's own files is theirs to read.
    if (namesHiddenFile(run, error.preCommitOutput, run.repository)) throw error;
    run.emit({ type: 'work-rejected', tree: run.frozen.tree, output: await maskSecrets(error.output ?? '') });
  }
}

/** The policy is applied before each commit, when the paths that the step touches are known. */
async function branchIfDue(run: Run): Promise<void> {
  const unit = requireUnit(run.state);
  const { head, branch } = run.frozen.snapshot;
  const plan = buildPlanOf(run.state);
  const isStacked = branch?.startsWith(BRANCH_PREFIX) && plan.branchFor !== 'never';
  const reason =
    reasonForBranch(plan, unit, run.frozen.change.paths) ??
    (isStacked ? `it builds on ${branch}, which is not merged` : undefined);
  if (unit.branch || !reason) return;
  if (head === null || branch === null)
    return run.note(`${nameOf(unit)} would go on a branch, as ${reason}, but there is no commit to branch from.`);
  await requireUnchanged(run);
  const to = await freeBranchName(run.repository, branchFor(unit));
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
