import { join } from 'node:path';
import { readUserFile } from '../../config/user-files.ts';
import { parsePlan } from '../../contract/plan-file.ts';
import { keepObjects, objectsAddedBy } from '../../git/keep-objects.ts';
import type { PlanStep } from '../../model/build-plan.ts';
import { buildPlanOf } from '../../model/build-state.ts';
import { shorten } from '../../model/text.ts';
import { maskWithin } from '../../rules/mask.ts';
import { describeChange } from '../describe-change.ts';
import type { Run } from '../run.ts';
import { guardSecrets } from '../run-secrets.ts';
import { commitStep } from '../steps/commit.ts';
import { requireUnchanged } from '../steps/compare.ts';
import { refusePassedElsewhere } from './branches.ts';

/** The plan is read anew for each step, so the owner can edit the ones that are still to come. */
export async function stepsLeft(run: Run, planFile: string): Promise<PlanStep[]> {
  const steps = parsePlan(readUserFile(join(run.repository.root, planFile), 'plan'), planFile);
  const open = await maskWithin(steps.flatMap(({ isDone, ...step }) => (isDone ? [] : step)));
  const isBuilt = ({ title, twins }: PlanStep): boolean =>
    run.state.build.units.some(({ step }) => step?.title === title && step.twins === twins);
  return open.filter((step) => !isBuilt(step));
}

export async function startUnitStep(run: Run): Promise<void> {
  const { planFile, requirement = '' } = buildPlanOf(run.state);
  const { tree, snapshot } = run.frozen;
  const start = { type: 'unit-started', base: snapshot.head, baseTree: snapshot.headTree } as const;
  if (planFile === undefined)
    return run.emit({ ...start, title: shorten(requirement.split('\n')[0] ?? '', 200), request: requirement });
  const [step] = await stepsLeft(run, planFile);
  if (!step) return run.emit({ type: 'plan-finished' });
  await refusePassedElsewhere(run, step);
  // Only the plan itself can be uncommitted here, and it is no part of any step.
  if (tree !== snapshot.headTree) return commitStep(run);
  run.emit({ ...start, step, title: step.title, request: `${step.title}\n\n${step.details}`.trim() });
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
