import type { Ruling } from './build.ts';
import type { BuildPlan, PlanStep } from './build-plan.ts';
import { type Finding, outcomeOf } from './finding.ts';
import type { RunState } from './state.ts';
import type { BuildRound, Unit } from './unit.ts';

export function buildPlanOf({ plan }: RunState): BuildPlan {
  if (!plan.build) throw new Error('A step of a build ran in a run of another kind.');
  return plan.build;
}

export function isFromPlan({ plan }: RunState): boolean {
  return plan.build?.planFile !== undefined;
}

export function openUnit({ build }: RunState): Unit | undefined {
  const unit = build.units.at(-1);
  return unit?.isClosed ? undefined : unit;
}

export function requireUnit(state: RunState): Unit {
  const unit = openUnit(state);
  if (!unit) throw new Error('A step of a build ran with nothing to build.');
  return unit;
}

export function requireRound(state: RunState): BuildRound {
  const round = requireUnit(state).rounds.at(-1);
  if (!round) throw new Error('A step of a build ran before its first round.');
  return round;
}

export function isSameStep(first: PlanStep, second: PlanStep | undefined): boolean {
  return first.title === second?.title && first.twins === second.twins;
}

/** The last round that the unit gets before the owner is asked. */
export function capOf(state: RunState, unit: Unit): number {
  return unit.spentRounds + buildPlanOf(state).rounds;
}

/** In a build only what blocks is left open. */
export function blockingFindings({ findings }: RunState): Finding[] {
  return findings.filter((finding) => outcomeOf(finding) === 'open');
}

export function lastRuling(unit: Unit | undefined): Ruling | undefined {
  return unit?.rounds.findLast(({ ruling }) => ruling)?.ruling;
}

export function nameOf({ step }: Unit): string {
  return step ? `Step ${step.number}` : 'The build';
}

/** All that the owner has said about a unit, and nothing that a model has. */
export function ownersWords({ request, clarification, guidance }: Unit): string {
  return [request, clarification?.answer ?? '', ...guidance].join('\n');
}
