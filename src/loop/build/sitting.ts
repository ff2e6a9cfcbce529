import type { Sitting } from '../../agents/build-prompts.ts';
import { fixesBug } from '../../contract/brief.ts';
import type { RoleText } from '../../model/build-plan.ts';
import { blockingFindings, buildPlanOf, requireUnit } from '../../model/build-state.ts';
import type { Credit } from '../../model/finding.ts';
import type { RunState } from '../../model/state.ts';
import type { Run } from '../run.ts';

export function sittingOf(state: RunState, role: RoleText | undefined): Sitting {
  const { planFile, reviewsFolder, blockers } = buildPlanOf(state);
  const unit = requireUnit(state);
  return {
    roleText: role?.text,
    findings: blockingFindings(state),
    guidance: unit.guidance,
    step: planFile === undefined ? undefined : { planFile, reviews: reviewsFolder, blockers, fixesBug: fixesBug(unit) },
  };
}

export function creditOf(run: Run, name: string, model: string | undefined): Credit {
  const agent = run.agent(name);
  return { stage: name, label: agent.label, model: model && (agent.trailerName?.(model) ?? model) };
}
