import { type BuildEvent, isBuildEvent } from '../../model/build-event.ts';
import type { Snapshot } from '../../model/change.ts';
import { checkKey } from '../../model/check.ts';
import type { EventOf, RunEvent } from '../../model/event.ts';
import { type Finding, isSameRaiser, type Move } from '../../model/finding.ts';
import { overAllowance } from '../../model/plan.ts';
import { isFromRuleSet } from '../../model/rule.ts';
import { isUsable, type RunState, SKIPPED_ON_RESUME, type StageState } from '../../model/state.ts';
import { unique } from '../../model/text.ts';
import { NO_BUILD } from '../../model/unit.ts';
import { afterCommitInBuild, buildChangesFrom, followInBuild } from '../build/fold.ts';
import { answerReused, callEnded, callStarted, repliesAfter } from './calls.ts';
import { checked, editsMeasured, landed, landingRefused, redChecksJudged, withFrozen, withTakenBack } from './fixes.ts';
import { duplicatesMerged, panelSeated, reviewerChosen } from './panel.ts';

export function initialState({ run, plan, startedBy }: EventOf<'run-started'>): RunState {
  return {
    run,
    plan,
    startedBy,
    needsFreeze: true,
    needsComparing: false,
    isScanned: false,
    needsDraft: false,
    stages: plan.stages.map((stage) => ({
      ...stage,
      rounds: [],
      isStale: false,
      shouldRetry: false,
    })),
    widenings: [],
    chosen: [],
    findings: [],
    panel: { absorbed: [], needsMerging: false },
    build: NO_BUILD,
    recurrences: {},
    helpers: [],
    calls: 0,
    ledger: [],
    seconds: 0,
    usedCacheKeys: [],
    replies: [],
    fixes: [],
    checks: {},
    checkStandings: {},
    watchedChecks: [],
    returning: [],
    withdrawn: [],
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
  const changes = isBuildEvent(event) ? buildChangesFrom(state, event) : changesFrom(state, event);
  const next = { ...state, ...changes, replies: repliesAfter(state.replies, event) };
  if (state.plan.build && !isBuildEvent(event)) next.build = followInBuild(state, event);
  if (state.plan.build && event.type === 'committed') Object.assign(next, afterCommitInBuild(next, event));
  // Of several finders that stop the run at once, one that changed the copy is what the user must hear of.
  if ('halt' in event && event.halt && state.halt?.kind !== 'mutated') next.halt = event.halt;
  if (state.ruled && (event.type === 'landed' || (event.type === 'frozen' && event.isEdited)))
    next.ruled = { ...state.ruled, isStale: true };
  if ('helper' in event && event.helper) next.helpers = [...next.helpers, event.helper];
  const moves = 'moves' in event ? event.moves : event.type === 'landed' ? (state.landing?.moves ?? []) : [];
  return moves.length === 0
    ? next
    : { ...next, findings: moved(next.findings, moves), fixes: withTakenBack(next.fixes, moves) };
}

function changesFrom(state: RunState, event: Exclude<RunEvent, BuildEvent>): Partial<RunState> {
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
      return { isScanned: true, waivedSecrets: event.waived, findings: [...state.findings, ...event.findings] };
    case 'rules-applied':
      return {
        ruled: { gaps: event.gaps, waived: event.waived, isStale: false },
        findings: [...state.findings.filter((finding) => !isFromRuleSet(finding)), ...event.findings],
      };
    case 'contract-unknown':
      return { needsDraft: true };
    case 'contract-settled':
      return {
        contract: {
          terms: event.contract,
          source: event.source,
          hash: event.hash,
          files: event.files,
          isHidden: event.isHidden,
          widenedBy: [],
          allowances: [],
        },
      };
    case 'contract-widened': {
      const widenedBy = unique([...(state.contract?.widenedBy ?? []), ...event.paths]);
      const allowances = unique([...(state.contract?.allowances ?? []), ...event.allowances]);
      const { type: _, contract: terms, hash, ...widening } = event;
      return {
        contract: state.contract && { ...state.contract, terms, hash, widenedBy, allowances },
        widenings: [...state.widenings, widening],
      };
    }
    case 'check-offered':
      return { plan: { ...state.plan, mayOfferCheck: false, checks: event.taken ? [event.taken] : [] } };
    case 'settled-recalled':
      return { recalled: event.findings };
    case 'call-started':
      return callStarted(state, event);
    case 'call-ended':
      return callEnded(state, event);
    case 'answer-reused':
      return answerReused(state, event);
    case 'reviewed':
      return reviewed(state, event);
    case 'panel-seated':
      return panelSeated(state, event);
    case 'reviewer-chosen':
      return reviewerChosen(state, event);
    case 'verified':
      return { panel: { ...state.panel, needsMerging: true } };
    case 'duplicates-merged':
      return duplicatesMerged(state, event);
    case 'fixes-checked':
      return { panel: { ...state.panel, fixCheckFailure: event.failure } };
    case 'recurrences-found':
      return { recurrences: event.byId };
    case 'fix-measured':
      return { accepted: event.accepted };
    case 'landing-intended':
      return { landing: event.landing };
    case 'landing-refused':
      return landingRefused(state, event);
    case 'landed':
      return landed(state, event);
    case 'checks-started':
      return { checking: event.before };
    case 'checked':
      return checked(state, event);
    case 'red-checks-judged':
      return redChecksJudged(state, event);
    case 'handed-over':
      return { handEdits: event.handEdits };
    case 'edits-questioned':
      return { handEdits: state.handEdits && { ...state.handEdits, question: event.question, answer: undefined } };
    case 'edits-answered':
      return { handEdits: state.handEdits && { ...state.handEdits, answer: event.answer, decidedBy: event.decidedBy } };
    case 'edits-measured':
      return editsMeasured(state, event);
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
        commits: [...state.commits, { id: event.commit, subject: event.subject, unreviewed: event.unreviewed }],
      };
    case 'nothing-to-commit':
      return { ...settled(state, event.snapshot), commitIntent: undefined };
    case 'receipts-intended':
      return { receipts: state.receipts ?? { commits: [], partlyReviewed: [] } };
    case 'receipts-settled':
      return { receipts: event.outcome };
    case 'noted':
      return { notes: unique([...state.notes, event.note]) };
    case 'run-stopped':
      return { verdict: event.verdict, obstacles: event.obstacles, seconds: event.runSeconds ?? state.seconds };
    case 'run-started':
    case 'agent-starting':
    case 'suggested':
    case 'decided':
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

/** HEAD now holds the whole change, fixes included. */
function settled(state: RunState, snapshot: Snapshot): Partial<RunState> {
  return {
    fixes: state.fixes.map((fix) => ({ ...fix, isCommitted: true })),
    withdrawn: [],
    frozen: withFrozen(state, { tree: snapshot.tree, snapshot }),
  };
}

function resumed(state: RunState, event: EventOf<'run-resumed'>): Partial<RunState> {
  const tree = state.frozen?.tree ?? '';
  const isStillWanted = state.takingBack || state.approval === 'commit' || state.approval === 'pick';
  return {
    plan: {
      ...state.plan,
      ...overAllowance(state.plan, event),
      onStretch: event.onStretch ?? state.plan.onStretch,
      commit: event.commit ?? state.plan.commit,
    },
    stages: state.stages.map((stage) =>
      event.skip.includes(stage.name)
        ? { ...stage, skipped: SKIPPED_ON_RESUME, required: false, isSpare: false }
        : { ...stage, shouldRetry: stage.shouldRetry || event.retry.includes(stage.name) },
    ),
    checks: {
      ...state.checks,
      [tree]: state.checks[tree]?.filter((result) => !event.recheck.includes(checkKey(result))) ?? [],
    },
    panel: { ...state.panel, fixCheckFailure: undefined },
    approval: isStillWanted ? state.approval : undefined,
    chosen: event.choosesAgain ? [] : state.chosen,
    needsFreeze: !event.isOver,
    resumedAtLimitOf: state.halt?.agent,
    halt: undefined,
    verdict: undefined,
    obstacles: [],
  };
}

function frozen(
  state: RunState,
  { change, snapshot, setAside, tree, unfixedTree, sizes, isEdited, handEdits }: EventOf<'frozen'>,
): Partial<RunState> {
  const always = {
    frozen: { change, snapshot, setAside, tree, unfixedTree, sizes },
    handEdits: state.handEdits ?? handEdits,
    sketches: [...state.sketches, change.sketch],
    needsFreeze: false,
    needsComparing: false,
    fixes: state.fixes.map((fix) => ({
      ...fix,
      isCommitted: fix.isCommitted || (tree === snapshot.headTree && snapshot.head !== state.frozen?.snapshot.head),
    })),
  };
  if (!isEdited) return always;
  // Who reads a fix made by hand is recorded once it has been measured.
  const stages = handEdits
    ? state.stages
    : state.stages.map((stage) => ({ ...stage, isStale: stage.rounds.length > 0 }));
  return { ...always, stages, isScanned: false, approval: undefined, takingBack: undefined };
}

function reviewed(state: RunState, { stage: name, round, findings, repeats }: EventOf<'reviewed'>): Partial<RunState> {
  const record = (stage: StageState): StageState => ({
    ...stage,
    // A round that is asked for again replaces its failed try.
    rounds: [...stage.rounds.filter(({ number }) => number !== round.number), round],
    isStale: false,
    shouldRetry: false,
  });
  const credited = state.findings.map((finding) => {
    const credit = repeats.find(({ id }) => id === finding.id)?.credit;
    return credit && !finding.credits.some((other) => isSameRaiser(other, credit))
      ? { ...finding, credits: [...finding.credits, credit] }
      : finding;
  });
  return {
    stages: state.stages.map((stage) => (stage.name === name ? record(stage) : stage)),
    findings: [...credited, ...findings],
    panel: { ...state.panel, needsMerging: state.panel.needsMerging || findings.length > 0 },
    fixes: state.fixes.map((fix) => ({
      ...fix,
      awaitedBy: fix.awaitedBy.filter((stage) => stage !== name),
      isReReviewed: fix.isReReviewed || isUsable(round),
    })),
  };
}
