import type { FileWrite } from '../../model/change.ts';
import type { EventOf } from '../../model/event.ts';
import { type Move, raiserOf } from '../../model/finding.ts';
import type { Fix } from '../../model/fix.ts';
import { type Frozen, findingsWithIds, type LandedFix, type RunState } from '../../model/state.ts';
import { unique } from '../../model/text.ts';

// The part of the fold that follows fixes: into the tree, through the checks and out again.

export function withFrozen(state: RunState, changes: Partial<Frozen>): Frozen | undefined {
  return state.frozen && { ...state.frozen, ...changes };
}

export function withTakenBack(fixes: readonly LandedFix[], moves: readonly Move[]): LandedFix[] {
  const ids = moves.flatMap(({ id, isTakenBack }) => (isTakenBack ? id : []));
  return fixes.map((fix) => ({
    ...fix,
    takenBack: unique([...fix.takenBack, ...ids.filter((id) => fix.ids.includes(id))]),
  }));
}

function asLanded(state: RunState, fix: Fix, writes: FileWrite[]): LandedFix {
  const findings = findingsWithIds(state, fix.ids);
  return {
    ...fix,
    writes,
    takenBack: [],
    awaitedBy: unique(findings.map(raiserOf)),
    standingsBefore: findings.map(({ id, standing }) => ({ id, standing })),
    checkStandingsBefore: state.checkStandings,
    isReReviewed: false,
    isCommitted: false,
  };
}

export function landingRefused(state: RunState, { moves }: EventOf<'landing-refused'>): Partial<RunState> {
  // Without a decision about its findings, the fix is tried again after the next freeze.
  if (moves.length === 0) return { landing: undefined };
  if (state.accepted) return { landing: undefined, accepted: undefined };
  const [dropped, ...returning] = state.returning;
  return {
    landing: undefined,
    returning,
    withdrawn: [...state.withdrawn, ...(dropped?.isCommitted ? [{ ids: dropped.ids }] : [])],
  };
}

export function landed(state: RunState, { snapshot, sketch, size }: EventOf<'landed'>): Partial<RunState> {
  if (!state.landing || !state.frozen) return {};
  const { tree, fix, writes, rollback } = state.landing;
  const always = {
    landing: undefined,
    accepted: undefined,
    takingBack: undefined,
    frozen: withFrozen(state, { tree, snapshot, sizes: { ...state.frozen.sizes, after: size } }),
    sketches: [...state.sketches, sketch],
  };
  if (rollback) {
    const trial = { tree, fixes: state.fixes.slice(-rollback.count), red: rollback.red };
    return { ...always, approval: undefined, trial, fixes: state.fixes.slice(0, -rollback.count) };
  }
  if (!fix) return always;
  const returned = state.accepted ? undefined : state.returning[0];
  const returning = state.returning.slice(returned ? 1 : 0);
  const record = returned
    ? { ...returned, ...fix, writes, checkStandingsBefore: state.checkStandings }
    : asLanded(state, fix, writes);
  // A new fix is one that the user has not seen yet.
  return { ...always, approval: undefined, returning, fixes: [...state.fixes, record] };
}

export function editsMeasured(state: RunState, { fix, rereading }: EventOf<'edits-measured'>): Partial<RunState> {
  const isCommitted = state.frozen?.tree === state.frozen?.snapshot.headTree;
  return {
    handEdits: undefined,
    fixes: fix ? [...state.fixes, { ...asLanded(state, fix, []), isCommitted }] : state.fixes,
    stages: state.stages.map((stage) =>
      rereading.includes(stage.name) ? { ...stage, isStale: stage.rounds.length > 0 } : stage,
    ),
  };
}

export function checked(state: RunState, event: EventOf<'checked'>): Partial<RunState> {
  const { tree, results, standings, leftOut, rewritten, snapshot } = event;
  const setAside = state.frozen && {
    ...state.frozen.setAside,
    leftOut: [...state.frozen.setAside.leftOut, ...leftOut],
  };
  return {
    checking: undefined,
    checks: { ...state.checks, [tree]: [...(state.checks[tree] ?? []), ...results] },
    frozen: setAside && withFrozen(state, { setAside, snapshot }),
    checkStandings: { ...state.checkStandings, ...standings },
    rewrittenByChecks: [...state.rewrittenByChecks, ...rewritten],
    needsComparing: true,
  };
}

export function redChecksJudged(state: RunState, event: EventOf<'red-checks-judged'>): Partial<RunState> {
  const { standings, watch, brokenByFix: check } = event;
  const fixes = state.trial?.fixes ?? [];
  const always = {
    trial: undefined,
    checkStandings: standings,
    watchedChecks: unique([...state.watchedChecks, ...watch]),
  };
  if (check === undefined) return { ...always, returning: [...fixes, ...state.returning] };
  const withdrawn = fixes.flatMap(({ ids, isCommitted }) => (isCommitted ? { ids, check } : []));
  return { ...always, withdrawn: [...state.withdrawn, ...withdrawn] };
}
