import { buildPlanOf } from '../../model/build-state.ts';
import { LappingError } from '../../model/error.ts';
import type { CallRange, Forecast, StageForecast } from '../../model/forecast.ts';
import { overAllowance, type Plan } from '../../model/plan.ts';
import { count } from '../../model/text.ts';
import { addRanges } from '../../quota/call-range.ts';
import type { Consultant, Lineup } from '../calls/consult.ts';
import { Halted, type Run } from '../run.ts';
import { announceStep, lineUpBoth } from './announce.ts';
import { stepsLeft } from './units.ts';

/** Who would build and review, on which steps, and how many calls that takes. It calls no model. */
export async function forecastBuild(run: Run, consultant: Consultant, typed: Plan): Promise<Forecast> {
  const plan = buildPlanOf(run.state);
  const { change } = run.frozen;
  const steps = plan.planFile === undefined || plan.draftsPlan ? undefined : await stepsLeft(run, plan.planFile);
  const units = plan.draftsPlan ? 0 : (steps?.length ?? 1);
  const lineups = await lineUpBoth(run, consultant).catch((error: unknown) => {
    throw error instanceof Halted ? new LappingError(error.halt.message, 'Mend that before you build.') : error;
  });
  await announceStep(run, consultant);
  const turns: CallRange = { least: units, most: units * plan.rounds };
  const seat = (name: string, agent: string, { choices: [choice], room }: Lineup): StageForecast => ({
    name,
    agent,
    model: choice?.id ?? null,
    modelSource: choice?.source ?? null,
    cap: plan.rounds,
    cached: false,
    calls: turns,
    expectedTokens: null,
    quota: { level: room.level, reason: room.reason },
  });
  const drafts = plan.draftsPlan ? 1 : typed.given ? 0 : units;
  return {
    formatVersion: 1,
    dryRun: true,
    mode: change.mode,
    base: change.base,
    files: 0,
    diffBytes: 0,
    coverage: steps
      ? `${count(steps.length, 'step')} of ${plan.planFile}`
      : `a ${plan.draftsPlan ? 'draft of a plan' : 'requirement'}`,
    contract: run.state.plan.given?.contract ?? null,
    stages: [seat('builder', plan.builder, lineups.builder), seat('reviewer', plan.reviewer, lineups.reviewer)],
    calls: addRanges([turns, turns, { least: drafts, most: drafts }, { least: 0, most: plan.tester ? turns.most : 0 }]),
    expectedTokens: null,
    runsMeasured: 0,
    budget: overAllowance({}, typed),
    steps: steps?.map(({ number, title }) => ({ number, title })) ?? [],
    notes: run.state.notes,
  };
}
