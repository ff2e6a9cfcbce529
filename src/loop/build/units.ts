import { join } from 'node:path';
import { readUserFile } from '../../config/user-files.ts';
import { findPassedOverBoxes, type ListedStep, parsePlan } from '../../contract/plan-file.ts';
import { keepObjects, objectsAddedBy } from '../../git/keep-objects.ts';
import type { PlanStep } from '../../model/build-plan.ts';
import { buildPlanOf, isSameStep } from '../../model/build-state.ts';
import { listSome, shorten } from '../../model/text.ts';
import { maskWithin } from '../../rules/mask.ts';
import { describeChange } from '../change/describe-change.ts';
import { guardSecrets } from '../guard-secrets.ts';
import type { Run } from '../run.ts';
import { commitStep } from '../steps/commit.ts';
import { requireUnchanged } from '../steps/compare.ts';
import { findUnfinishedStep, refuseOverUnfinishedWork, refusePassedElsewhere } from './earlier-builds.ts';

function readPlan(run: Run, planFile: string): Promise<ListedStep[]> {
  return maskWithin(parsePlan(readUserFile(join(run.repository.root, planFile), 'plan'), planFile));
}

/** The plan is read anew for each step, so the owner can edit the ones that are still to come. */
export async function stepsLeft(run: Run, planFile: string): Promise<PlanStep[]> {
  return stillToBuild(run, await readPlan(run, planFile));
}

function stillToBuild({ state }: Run, steps: readonly ListedStep[]): PlanStep[] {
  const open = steps.flatMap(({ isDone, ...step }) => (isDone ? [] : step));
  return open.filter((step) => !state.build.units.some((unit) => isSameStep(step, unit.step)));
}

/** Boxes that are no steps may be meant as such, and must not pass for built. */
export async function notePassedOverBoxes(run: Run, planFile: string): Promise<void> {
  const titles = await maskWithin(findPassedOverBoxes(readUserFile(join(run.repository.root, planFile), 'plan')));
  if (titles.length > 0)
    run.note(`These open boxes in ${planFile} are not taken for steps, and are not built: ${listSome(titles)}.`);
}

export async function startUnitStep(run: Run): Promise<void> {
  const { planFile, requirement = '' } = buildPlanOf(run.state);
  const { tree, snapshot } = run.frozen;
  const start = { type: 'unit-started', base: snapshot.head, baseTree: snapshot.headTree } as const;
  refuseOverUnfinishedWork(run);
  if (planFile === undefined)
    return run.emit({ ...start, title: shorten(requirement.split('\n')[0] ?? '', 200), request: requirement });
  const steps = await readPlan(run, planFile);
  const [step] = stillToBuild(run, steps);
  if (!step) return run.emit({ type: 'plan-finished' });
  await refusePassedElsewhere(run, step);
  // Only the plan itself can be uncommitted here, and it is no part of any step.
  if (tree !== snapshot.headTree) return commitStep(run);
  const earlier = await findUnfinishedStep(run, steps);
  const { base = start.base, branch } = earlier ?? {};
  const baseTree = await run.store.treeOf(base);
  if (earlier) {
    const sequel =
      earlier.base === undefined
        ? 'and this run does not review them'
        : `so step ${step.number} is reviewed from where those began`;
    run.note(`Run ${earlier.run} left commits for "${earlier.title}" that have had no PASS, ${sequel}.`);
  }
  run.emit({
    ...start,
    step,
    title: step.title,
    request: `${step.title}\n\n${step.details}`.trim(),
    base,
    baseTree,
    isPlanIgnored: !(await run.store.entries(tree)).has(planFile) || undefined,
    branch: branch?.name === snapshot.branch ? { name: branch.name, base: branch.base } : undefined,
  });
}

/** Brings the change set up to the tree. Unlike a freeze it takes in no edit: one that was made meanwhile pauses the run. */
export async function describeStep(run: Run): Promise<void> {
  const frozen = await requireUnchanged(run);
  const { change: before, ...same } = run.frozen;
  const { tree, snapshot, setAside } = same;
  const base = { commit: before.base, name: before.baseName };
  const facts = { base, mode: before.mode, tree, snapshot, frozen, setAside, dirtySubmodules: [] };
  const change = await describeChange(run, facts);
  await keepObjects(run.store, await objectsAddedBy(run.store, snapshot.headTree, tree));
  run.emit({ type: 'frozen', ...same, change, isEdited: false, moves: [] });
  await guardSecrets(run);
}
