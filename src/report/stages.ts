import { outcomeOf } from '../model/finding.ts';
import { RULES_STAGE } from '../model/plan.ts';
import type { StageReport } from '../model/report.ts';
import { isGapInTheWay } from '../model/rule.ts';
import { hasLanded, isUsable, lastRound, type RunState, type StageState } from '../model/state.ts';
import { count } from '../model/text.ts';

export const NOT_REACHED = 'not reached';

export function reportRules({ plan, isScanned, ruled, findings }: RunState): StageReport {
  const stage = { name: RULES_STAGE, model: null, modelSource: null, required: true };
  if (!(plan.rules ? ruled : isScanned)) return { ...stage, status: 'skipped', reason: NOT_REACHED, rounds: [] };
  const gap = ruled?.gaps.find((each) => isGapInTheWay(each, plan));
  const matching = findings.filter((finding) => finding.rule && !finding.isGone && outcomeOf(finding) !== 'fixed');
  const status = gap ? 'failed' : matching.length > 0 ? 'findings' : 'clean';
  const found = matching.length > 0 ? `${count(matching.length, 'match', 'matches')} on` : 'no rule matches';
  const outcome = gap ? `${gap.rule}: ${gap.reason}` : `${found} the added lines`;
  const reason = plan.rules ? outcome : 'scanned the added lines for secrets';
  return { ...stage, status, reason, rounds: [{ status, cached: false }] };
}

export function reportStage(state: RunState, stage: StageState): StageReport {
  const last = lastRound(stage);
  const served = stage.rounds.findLast(({ model }) => model !== undefined);
  return {
    name: stage.name,
    agent: stage.finder && (last?.agent ?? stage.finder.agents[0]),
    model: served?.model ?? null,
    modelSource: (served ?? last)?.modelSource ?? null,
    status: stage.skipped || !last ? 'skipped' : last.status,
    reason: stage.skipped ?? describeEnding(state, stage),
    required: stage.required,
    rounds: stage.rounds.map(({ status, model, reason, seconds, parts, isCached = false }) => ({
      status,
      cached: isCached,
      model,
      reason,
      seconds,
      parts,
    })),
  };
}

function describeEnding(state: RunState, stage: StageState): string {
  const last = lastRound(stage);
  if (!last) return NOT_REACHED;
  if (!isUsable(last)) return last.reason ?? last.status;
  if (state.plan.build) return 'it scored each round';
  if (stage.isStale) return 'it has not seen your latest edit';
  if (last.status === 'clean') return 'its last round found nothing';
  if (stage.finder) {
    const raised = state.findings.filter(({ credits }) => credits.some(({ lens }) => lens === stage.name));
    return `raised ${count(raised.length, 'finding')}`;
  }
  if (state.plan.preset === 'review') return 'a review lands no fix, so there is nothing to read again';
  if (hasLanded(state, stage) && last.number >= stage.cap) return `reached its cap of ${stage.cap}`;
  return state.halt || hasLanded(state, stage)
    ? 'the run stopped before it was done'
    : 'nothing from its last round was landed';
}
