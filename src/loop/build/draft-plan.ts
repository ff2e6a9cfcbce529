import { parsePlanDraft } from '../../agents/build-answers.ts';
import { renderPlan } from '../../contract/plan-file.ts';
import { buildPlanOf } from '../../model/build-state.ts';
import { LappingError } from '../../model/error.ts';
import { count } from '../../model/text.ts';
import type { Consultant } from '../calls/consult.ts';
import { Halted, type Run } from '../run.ts';
import { requireUnchanged } from '../steps/compare.ts';
import { addDocument } from './documents.ts';
import { noAnswer } from './no-answer.ts';

export async function draftPlanStep(run: Run, consultant: Consultant, step: string): Promise<void> {
  const { builder, requirement, planFile } = buildPlanOf(run.state);
  const result = await consultant.consult({
    step,
    agent: builder,
    stage: builder,
    round: 1,
    parse: parsePlanDraft,
    assignment: { role: 'plan', requirement },
  });
  if (result.kind === 'mutated') throw new Halted(result.halt);
  if (result.kind === 'failure') throw noAnswer(run, builder, 'plan', result);
  const steps = result.value;
  if (steps.length === 0) {
    throw new LappingError(
      `${builder} could not tell what there is to build, so it drafted no plan.`,
      `Say what you want, as in \`lapping build --plan ${planFile} "the goal"\`, or write the plan yourself.`,
    );
  }
  run.emit({
    type: 'plan-drafted',
    text: renderPlan(requirement, steps),
    question: {
      kind: 'plan',
      text: `${planFile} is drafted, with ${count(steps.length, 'step')}. Nothing is built until you approve it.`,
      summary: steps.map(({ title }, index) => `${index + 1}. ${title}`),
      recommended: 'approve',
      why: 'once you have read it',
    },
  });
}

export async function landPlanStep(run: Run): Promise<void> {
  const { planFile: path = '' } = buildPlanOf(run.state);
  await requireUnchanged(run);
  const { tree, writes } = await addDocument(run, path, run.state.build.draft?.text ?? '', 'The drafted plan');
  run.emit({ type: 'landing-intended', landing: { tree, writes, document: { kind: 'plan', path }, moves: [] } });
}
