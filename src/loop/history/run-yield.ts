import type { CallRecord } from '../../model/call.ts';
import type { EventOf, RunEvent } from '../../model/event.ts';
import type { Finding, Merge, Standing } from '../../model/finding.ts';
import { RULES_STAGE } from '../../model/plan.ts';
import { hasPanel, isUsable, type RunState } from '../../model/state.ts';
import type { FindingTrail, Raising, RunYield } from '../../model/stats.ts';
import { CONFIRMED } from '../../triage/judge.ts';
import { fold, initialState } from '../fold/fold.ts';

/** Follows each finding through a run's events, since its last standing does not say whether it was ever confirmed. */
export function yieldOf([first, ...events]: readonly RunEvent[], isUndone: boolean): RunYield | undefined {
  if (first?.type !== 'run-started') return undefined;
  let state = initialState(first);
  const trails = new Trails();
  const rounds: Raising[] = [];
  let seatedAt = 0;
  for (const [at, event] of events.entries()) {
    const before = state;
    state = fold(state, event);
    if (event.type === 'panel-seated') seatedAt = at;
    if (event.type === 'duplicates-merged') trails.merge(event.merges);
    const raising =
      event.type === 'reviewed'
        ? raisingOf(event, hasPanel(state) ? seatedAt : at)
        : { agent: RULES_STAGE, model: null, at };
    // No verifier judges what a build's reviewer raises, so that cannot be set beside the other yields.
    const followed = state.plan.build ? state.findings.filter(({ rule }) => rule) : state.findings;
    if (state.findings !== before.findings) trails.follow(followed, raising, at);
    if (event.type !== 'reviewed') continue;
    for (const { id } of event.repeats) trails.repeat(id, raising);
    if (isUsable(event.round) || event.round.status === 'blocked') rounds.push(raising);
  }
  return {
    run: state.run,
    isUndone,
    rounds,
    trails: trails.all,
    stages: state.stages.map(({ name }) => name),
    tiers: new Map(Object.entries(state.plan.tiers)),
    hasRunRules: state.ruled !== undefined,
    calls: state.ledger.map((call) => withServingModel(state, call)),
  };
}

/** Not the finding's credit, whose model is shortened for a trailer and so is not the one that the calls name. */
function raisingOf({ stage, round }: EventOf<'reviewed'>, at: number): Raising {
  return { agent: round.agent ?? stage, model: round.model ?? round.requestedModel ?? null, at };
}

/** A call that failed names only the alias that it asked for. Its round knows which model that was. */
function withServingModel({ stages }: RunState, call: CallRecord): CallRecord {
  if (call.role !== 'review') return call;
  const round = stages.find(({ name }) => name === call.stage)?.rounds.find(({ number }) => number === call.round);
  const isSameRequest = round && (round.agent ?? call.stage) === call.agent && round.requestedModel === call.model;
  return isSameRequest ? { ...call, model: round.model ?? call.model } : call;
}

/** The verifier held it to be real and caused by the change. A review leaves those open, and says so in the reason. */
function isConfirmed({ status, reason, heldBack, isByHand }: Standing): boolean {
  if (status === 'confirmed' || (status === 'open' && reason.startsWith(CONFIRMED))) return true;
  return (status === 'stretching' || heldBack === true) && !isByHand;
}

class Trails {
  all: FindingTrail[] = [];
  private byId = new Map<string, FindingTrail>();

  /** A finding that is not known yet is credited to `raising`. */
  follow(findings: readonly Finding[], raising: Raising, at: number): void {
    // The id of a rule's advice is given out again once its line has gone, so only the present ones are kept.
    const known = this.byId;
    this.byId = new Map();
    for (const finding of findings) {
      const trail = known.get(finding.id) ?? this.start(finding, raising);
      trail.wordings[0] = finding;
      trail.wasConfirmed ||= isConfirmed(finding.standing);
      trail.fixedAt = finding.standing.status === 'fixed' ? (trail.fixedAt ?? at) : undefined;
      this.byId.set(finding.id, trail);
    }
  }

  repeat(id: string, raising: Raising): void {
    this.byId.get(id)?.raisings.push(raising);
  }

  merge(merges: readonly Merge[]): void {
    for (const { id, absorbed } of merges) {
      const kept = this.byId.get(id);
      if (!kept) continue;
      const others = absorbed.flatMap((other) => this.byId.get(other) ?? []);
      kept.wordings.push(...others.flatMap(({ wordings }) => wordings));
      kept.raisings.push(...others.flatMap(({ raisings }) => raisings));
      kept.wasConfirmed ||= others.some(({ wasConfirmed }) => wasConfirmed);
      this.all = this.all.filter((trail) => !others.includes(trail));
    }
  }

  private start(finding: Finding, raising: Raising): FindingTrail {
    const trail: FindingTrail = { wordings: [finding], raisings: [raising], wasConfirmed: false };
    this.all.push(trail);
    return trail;
  }
}
