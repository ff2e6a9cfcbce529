import type { Snapshot } from '../model/change.ts';
import type { CheckResult, EventOf, RunEvent } from '../model/event.ts';
import type { Finding, Move } from '../model/finding.ts';
import { raiserOf } from '../model/finding.ts';
import {
  baselineOf,
  type Frozen,
  findingsWithIds,
  isUsable,
  type LandedFix,
  type RunState,
  type StageState,
} from '../model/state.ts';
import { unique } from '../model/text.ts';

export function initialState({ run, plan }: EventOf<'run-started'>): RunState {
  return {
    run,
    plan,
    needsFreeze: true,
    needsComparing: false,
    isScanned: false,
    needsDraft: false,
    stages: plan.stages.map((stage) => ({
      ...stage,
      rounds: [],
      isStale: false,
      hasLanded: false,
      shouldRetry: false,
    })),
    findings: [],
    helpers: [],
    calls: 0,
    fixes: [],
    checks: {},
    baseline: [],
    rewrittenByChecks: [],
    sketches: [],
    commits: [],
    notes: [],
    obstacles: [],
  };
}

/** Undefined for a journal that holds no run. */
export function replay(events: readonly RunEvent[]): RunState | undefined {
  const [first, ...rest] = events;
  return first?.type === 'run-started' ? rest.reduce(fold, initialState(first)) : undefined;
}

/** Applies what an event records. It decides nothing, so newer code reads an old run the same way. */
export function fold(state: RunState, event: RunEvent): RunState {
  const next = { ...state, ...changesFrom(state, event) };
  if ('halt' in event && event.halt) next.halt = event.halt;
  if ('helper' in event && event.helper) next.helpers = [...next.helpers, event.helper];
  const moves = 'moves' in event ? event.moves : event.type === 'landed' ? (state.landing?.moves ?? []) : [];
  return moves.length === 0
    ? next
    : { ...next, findings: moved(next.findings, moves), fixes: withTakenBack(next.fixes, moves) };
}

function changesFrom(state: RunState, event: RunEvent): Partial<RunState> {
  switch (event.type) {
    case 'run-resumed':
      return resumed(state, event);
    case 'work-opened':
      return { workDirectory: event.directory };
    case 'frozen':
      return frozen(state, event);
    case 'repository-unchanged':
      return { needsComparing: false };
    case 'secrets-scanned':
      return { isScanned: true, findings: [...state.findings, ...event.findings] };
    case 'contract-unknown':
      return { needsDraft: true };
    case 'contract-settled':
      return { contract: { terms: event.contract, source: event.source, hash: event.hash, widenedBy: [] } };
    case 'contract-widened': {
      const widenedBy = [...(state.contract?.widenedBy ?? []), ...event.paths];
      return { contract: state.contract && { ...state.contract, terms: event.contract, hash: event.hash, widenedBy } };
    }
    case 'call-started':
      return { calls: state.calls + 1, needsComparing: true };
    case 'reviewed':
      return reviewed(state, event);
    case 'fix-measured':
      return { accepted: event.accepted };
    case 'landing-intended':
      return { landing: event.landing };
    case 'landing-refused':
      // Without a decision about its findings, the fix is tried again after the next freeze.
      return { landing: undefined, accepted: event.moves.length > 0 ? undefined : state.accepted };
    case 'landed':
      return landed(state, event);
    case 'checked':
      return checked(state, event);
    case 'message-written':
      return { message: event.message };
    case 'approval-given':
      return {
        approval: event.approval.choice,
        takingBack: event.approval.moves.length > 0 ? event.approval : undefined,
      };
    case 'commit-intended':
      return { commitIntent: event.intent };
    case 'commit-abandoned':
      return { commitIntent: undefined };
    case 'committed':
      return {
        ...settled(state, event.snapshot),
        commitIntent: undefined,
        commits: [...state.commits, { id: event.commit, subject: event.subject }],
      };
    case 'nothing-to-commit':
      return settled(state, event.snapshot);
    case 'noted':
      return { notes: unique([...state.notes, event.note]) };
    case 'run-stopped':
      return { verdict: event.verdict, obstacles: event.obstacles };
    case 'run-started':
    case 'agent-starting':
    case 'call-ended':
    case 'verified':
    case 'decided':
    case 'checks-started':
    case 'halted':
      return {};
  }
}

function moved(findings: readonly Finding[], moves: readonly Move[]): Finding[] {
  const byId = new Map(moves.map((move) => [move.id, move]));
  return findings.map((finding) => {
    const move = byId.get(finding.id);
    if (!move) return finding;
    const { standing, severity = finding.severity, verifiedTwice = finding.verifiedTwice } = move;
    return { ...finding, standing, severity, verifiedTwice };
  });
}

function withTakenBack(fixes: readonly LandedFix[], moves: readonly Move[]): LandedFix[] {
  const ids = moves.flatMap(({ id, isTakenBack }) => (isTakenBack ? id : []));
  return fixes.map((fix) => ({
    ...fix,
    takenBack: unique([...fix.takenBack, ...ids.filter((id) => fix.ids.includes(id))]),
  }));
}

function withFrozen(state: RunState, changes: Partial<Frozen>): Frozen | undefined {
  return state.frozen && { ...state.frozen, ...changes };
}

/** HEAD now holds the whole change, fixes included. */
function settled(state: RunState, snapshot: Snapshot): Partial<RunState> {
  return {
    fixes: state.fixes.map((fix) => ({ ...fix, isCommitted: true })),
    frozen: withFrozen(state, { tree: snapshot.tree, snapshot }),
  };
}

function resumed(state: RunState, event: EventOf<'run-resumed'>): Partial<RunState> {
  const tree = state.frozen?.tree ?? '';
  const isStillWanted = state.takingBack || state.approval === 'commit' || state.approval === 'pick';
  return {
    plan: { ...state.plan, maxCalls: event.maxCalls ?? state.plan.maxCalls },
    stages: state.stages.map((stage) =>
      event.skip.includes(stage.name)
        ? { ...stage, skipped: 'you skipped it on resume', required: false }
        : { ...stage, shouldRetry: stage.shouldRetry || event.retry.includes(stage.name) },
    ),
    checks: { ...state.checks, [tree]: state.checks[tree]?.filter(({ status }) => status === 'green') ?? [] },
    approval: isStillWanted ? state.approval : undefined,
    needsFreeze: true,
    halt: undefined,
    verdict: undefined,
    obstacles: [],
  };
}

function frozen(
  state: RunState,
  { change, snapshot, setAside, tree, unfixedTree, isEdited }: EventOf<'frozen'>,
): Partial<RunState> {
  const always = {
    frozen: { change, snapshot, setAside, tree, unfixedTree },
    sketches: [...state.sketches, change.sketch],
    needsFreeze: false,
    needsComparing: false,
    fixes: state.fixes.map((fix) => ({
      ...fix,
      isCommitted: fix.isCommitted || (tree === snapshot.headTree && snapshot.head !== state.frozen?.snapshot.head),
    })),
  };
  if (!isEdited) return always;
  const stages = state.stages.map((stage) => ({ ...stage, isStale: stage.rounds.length > 0 }));
  return { ...always, stages, isScanned: false, approval: undefined, takingBack: undefined };
}

function reviewed(state: RunState, { stage: name, round, findings, repeats }: EventOf<'reviewed'>): Partial<RunState> {
  const record = (stage: StageState): StageState => ({
    ...stage,
    // A round that is asked for again replaces its failed try.
    rounds: [...stage.rounds.filter(({ number }) => number !== round.number), round],
    isStale: false,
    hasLanded: false,
    shouldRetry: false,
  });
  const credited = state.findings.map((finding) => {
    const credit = repeats.find(({ id }) => id === finding.id)?.credit;
    return credit && !finding.credits.some(({ stage }) => stage === name)
      ? { ...finding, credits: [...finding.credits, credit] }
      : finding;
  });
  return {
    stages: state.stages.map((stage) => (stage.name === name ? record(stage) : stage)),
    findings: [...credited, ...findings],
    fixes: isUsable(round) ? state.fixes.map((fix) => ({ ...fix, isReReviewed: true })) : state.fixes,
  };
}

function landed(state: RunState, { snapshot, sketch }: EventOf<'landed'>): Partial<RunState> {
  if (!state.landing) return {};
  const { tree, fix } = state.landing;
  const raisers = findingsWithIds(state, fix?.ids ?? []).map(raiserOf);
  return {
    landing: undefined,
    accepted: undefined,
    takingBack: undefined,
    // A new fix is one that the user has not seen yet.
    approval: fix ? undefined : state.approval,
    frozen: withFrozen(state, { tree, snapshot }),
    sketches: [...state.sketches, sketch],
    fixes: fix ? [...state.fixes, { ...fix, takenBack: [], isReReviewed: false, isCommitted: false }] : state.fixes,
    stages: state.stages.map((stage) => (raisers.includes(stage.name) ? { ...stage, hasLanded: true } : stage)),
  };
}

function checked(
  state: RunState,
  { tree, results, leftOut, rewritten, snapshot }: EventOf<'checked'>,
): Partial<RunState> {
  const setAside = state.frozen && {
    ...state.frozen.setAside,
    leftOut: [...state.frozen.setAside.leftOut, ...leftOut],
  };
  return {
    checks: { ...state.checks, [tree]: [...(state.checks[tree] ?? []), ...results] },
    frozen: setAside && withFrozen(state, { setAside, snapshot }),
    baseline: [...results.filter((result) => isBaseline(state, result)), ...state.baseline],
    rewrittenByChecks: [...state.rewrittenByChecks, ...rewritten],
    needsComparing: true,
  };
}

/** Once a check has been green, only the user's own change can excuse it being red. */
function isBaseline(state: RunState, result: CheckResult): boolean {
  const isFirstBeforeFix = state.accepted !== undefined && baselineOf(state, result) === undefined;
  return state.fixes.length === 0 || result.status === 'green' || isFirstBeforeFix;
}
