import { isFailure } from '../../agents/launch.ts';
import { detectTestCommand } from '../../checks/detect.ts';
import type { RoleText } from '../../model/build-plan.ts';
import { buildPlanOf } from '../../model/build-state.ts';
import { describeSeat, isSameModel, type Seat } from '../../model/seat.ts';
import { count } from '../../model/text.ts';
import { maskWithin } from '../../rules/mask.ts';
import type { Consultant, Lineup } from '../calls/consult.ts';
import type { Run } from '../run.ts';
import { noAnswer } from './no-answer.ts';
import { notePassedOverBoxes, stepsLeft } from './units.ts';

const SAME_MODEL = 'Warning: the builder and the reviewer are the same model';

export function warnOfSameModel(run: Run, builder: Seat, reviewer: Seat): void {
  const isWarned = run.state.notes.some((note) => note.startsWith(SAME_MODEL));
  if (isWarned || !isSameModel(builder, reviewer)) return;
  run.note(
    `${SAME_MODEL}, ${reviewer.model ?? reviewer.agent}, which tends to miss its own mistakes. Name another builder with --builder, or another reviewer with --stages.`,
  );
}

/** Both are looked up before either is paid, so that no work is built that nobody can review. */
export async function lineUpBoth(run: Run, consultant: Consultant): Promise<Record<'builder' | 'reviewer', Lineup>> {
  const plan = buildPlanOf(run.state);
  const lineUp = async (name: string, role: 'build' | 'grade'): Promise<Lineup> => {
    const lineup = await consultant.lineUp(run.agent(name), role);
    if (isFailure(lineup)) throw noAnswer(run, name, role, await maskWithin(lineup));
    return lineup;
  };
  return { builder: await lineUp(plan.builder, 'build'), reviewer: await lineUp(plan.reviewer, 'grade') };
}

export async function announceStep(run: Run, consultant: Consultant): Promise<void> {
  const plan = buildPlanOf(run.state);
  const left = plan.planFile === undefined || plan.draftsPlan ? undefined : await stepsLeft(run, plan.planFile);
  if (left && plan.planFile) await notePassedOverBoxes(run, plan.planFile);
  if (left?.length === 0) return run.emit({ type: 'build-announced', lines: [] });
  const lineups = await lineUpBoth(run, consultant);
  const builder = { agent: plan.builder, model: lineups.builder.choices[0]?.id };
  const reviewer = { agent: plan.reviewer, model: lineups.reviewer.choices[0]?.id };
  const seat = (who: Seat, role?: RoleText): string => `${describeSeat(who)}${role ? `, as in ${role.source}` : ''}`;
  run.emit({
    type: 'build-announced',
    lines: [
      ...(left ? [`Plan: ${plan.planFile}, ${count(left.length, 'step')} to go`] : []),
      `Builder: ${seat(builder, plan.builderRole)}`,
      `Reviewer: ${seat(reviewer, plan.reviewerRole)}`,
      ...(plan.tester ? [`Tester: ${plan.tester}, for risky steps`] : []),
      `Up to ${count(plan.rounds, 'round')}${plan.planFile ? ' a step' : ''}; threshold ${plan.threshold} for the rounded mean of ${plan.axes.join(', ')}; no blocking finding; green checks`,
    ],
  });
  warnOfSameModel(run, builder, reviewer);
}

/** With no check, "green checks" says nothing, and the owner should know that before the rounds are paid for. */
export function describeMissingChecks(run: Run): string {
  const command = detectTestCommand(run.repository.root) ?? 'your test command';
  return `No check is set, so no test is run and the review alone decides. Add "checks": ["${command}"] to the settings.`;
}
