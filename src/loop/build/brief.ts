import { parseCriteria } from '../../agents/build-answers.ts';
import { contractFor, describeClarification, PLAIN_BRIEF } from '../../contract/brief.ts';
import { namedTopics } from '../../contract/topics.ts';
import type { Brief } from '../../model/build.ts';
import { buildPlanOf, requireUnit } from '../../model/build-state.ts';
import { limitHalt } from '../../quota/halts.ts';
import type { Consultant } from '../calls/consult.ts';
import { Halted, type Run } from '../run.ts';
import { settle } from '../steps/contract.ts';

/** The reviewer's agent writes the criteria, so that the builder does not set its own bar. */
export async function briefStep(run: Run, consultant: Consultant, step: string): Promise<void> {
  const plan = buildPlanOf(run.state);
  const { reviewer } = plan;
  const { request, clarification } = requireUnit(run.state);
  const mayAsk = !clarification;
  const requirement = clarification ? `${request}\n\n${describeClarification(clarification)}` : request;
  const result = await consultant.consult({
    step,
    agent: reviewer,
    stage: reviewer,
    round: 1,
    parse: parseCriteria,
    assignment: { role: 'criteria', requirement, topics: namedTopics(plan), mayAsk },
  });
  if (result.kind === 'mutated') throw new Halted(result.halt);
  if (result.kind === 'failure') {
    if (result.cause === 'limit') throw new Halted(limitHalt(run.agent(reviewer), result));
    run.note(
      `${reviewer} gave no acceptance criteria (${result.reason}), so the work is held to your words as they stand.`,
    );
    return run.emit({ type: 'briefed', brief: PLAIN_BRIEF });
  }
  const { question, assumption = 'the reading that the criteria follow', ...answer } = result.value;
  const doubt = question && mayAsk ? { question, assumption } : undefined;
  const brief: Brief = { ...answer, doubt };
  if (doubt && run.state.plan.neverPrompt) run.note(`Not asked, under --yes: ${doubt.question} Assumed: ${assumption}`);
  if (!doubt || run.state.plan.neverPrompt) return run.emit({ type: 'briefed', brief });
  run.emit({
    type: 'briefed',
    brief,
    question: {
      kind: 'clarify',
      text: doubt.question,
      summary: [`Without an answer: ${assumption}`],
      recommended: 'answer',
      why: 'the answer would change the work',
    },
  });
}

export function settleUnitStep(run: Run): Promise<void> {
  const unit = requireUnit(run.state);
  const source = unit.step ? 'plan' : 'requirement';
  return settle(run, run.state.plan.given ?? { contract: contractFor(unit, unit.brief ?? PLAIN_BRIEF), source });
}
