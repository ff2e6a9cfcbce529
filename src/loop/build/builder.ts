import { type BuilderAnswer, parseBuild } from '../../agents/build-answers.ts';
import type { BuilderTurn } from '../../model/build.ts';
import { blockingFindings, buildPlanOf, requireUnit } from '../../model/build-state.ts';
import type { Finding } from '../../model/finding.ts';
import { reviewForBuilder } from '../../report/build/for-agents.ts';
import type { Consultant } from '../calls/consult.ts';
import { plannedChecks } from '../checks/check-plan.ts';
import { Halted, type Run } from '../run.ts';
import { describeMissingChecks } from './announce.ts';
import { measureWork } from './measure-work.ts';
import { noAnswer } from './no-answer.ts';
import { creditOf, sittingOf } from './sitting.ts';

/** Has the builder work in its copy, and measures what it did. Nothing reaches the owner's tree here. */
export async function buildStep(run: Run, consultant: Consultant, step: string): Promise<void> {
  const { builder, builderRole } = buildPlanOf(run.state);
  const unit = requireUnit(run.state);
  const checks = plannedChecks(run.state).map((check) => check.run);
  if (checks.length === 0) run.note(describeMissingChecks(run));
  const findings = blockingFindings(run.state);
  const result = await consultant.consult({
    step,
    agent: builder,
    stage: builder,
    round: unit.rounds.length + 1,
    parse: parseBuild,
    assignment: {
      role: 'build',
      checks,
      previousReview: reviewForBuilder(unit, findings),
      ...sittingOf(run.state, builderRole),
    },
  });
  if (result.kind === 'mutated') throw new Halted(result.halt);
  if (result.kind === 'failure') throw noAnswer(run, builder, 'build', result);
  const turn: BuilderTurn = {
    builder: creditOf(run, builder, result.model),
    summary: result.value.summary,
    answers: findings.map((finding) => answerTo(finding, result.value)),
  };
  const { work, heldBack } = await measureWork(run, consultant.builderWorkshop, result);
  run.emit({ type: 'built', turn, work, heldBack });
}

function answerTo({ id }: Finding, { fixed, declined }: BuilderAnswer): BuilderTurn['answers'][number] {
  const refusal = declined.find((each) => each.id === id);
  if (refusal) return { id, stance: 'declined', reason: refusal.reason ?? 'it gave no reason' };
  return { id, stance: fixed.includes(id) ? 'fixed' : 'silent' };
}
