import { refuseChangedSettings } from '../config/since-start.ts';
import { headCommit, type Repository } from '../git/repository.ts';
import { takeSnapshot } from '../git/snapshot.ts';
import { Driver } from '../journal/driver.ts';
import { checkKey } from '../model/check.ts';
import { LappingError } from '../model/error.ts';
import type { EventOf } from '../model/event.ts';
import type { Move } from '../model/finding.ts';
import { type Allowance, overAllowance, type Plan } from '../model/plan.ts';
import {
  canTriageRules,
  currentChecks,
  fixedPaths,
  hasReviewed,
  isUsable,
  lastRound,
  type RunState,
  type StageState,
} from '../model/state.ts';
import { listSome } from '../model/text.ts';
import { maskWithin } from '../rules/mask.ts';
import { answerTo, parseDecision } from '../triage/decisions.ts';
import { mayRecheck, refuseToResumeBuild, sortDecisions } from './build/resume.ts';
import { drive, type RunResult } from './engine.ts';
import { fold } from './fold/fold.ts';
import { guardSecrets } from './guard-secrets.ts';
import {
  findEntry,
  findRun,
  hadWork,
  isRun,
  isWriting,
  latestUndos,
  type PastRun,
  undoneBy,
} from './history/past-runs.ts';
import { next } from './next.ts';
import { lacksReceipts, settleReceipts } from './receipts/settle.ts';
import { asOnlyWriter, returnCommittedFixes } from './repair.ts';
import { type Host, Run } from './run.ts';
import { decideVerdict, isInTheWay } from './verdict.ts';

export interface ResumeRequest extends Allowance {
  run?: string;
  decisions: readonly string[];
  skip: readonly string[];
  onStretch?: Plan['onStretch'];
}

export async function resumeRun(repository: Repository, request: ResumeRequest, host: Host): Promise<RunResult> {
  const past = findResumable(repository.gitDir, request.run);
  const { run, directory } = past.journal;
  // A writing run is read again under the lock, since a repair adds to its journal.
  if (isWriting(past))
    return asOnlyWriter(repository, host, () => resume(repository, findRun(repository.gitDir, run), request, host));
  if (new Driver(directory).isRunning)
    throw new LappingError(`Run ${run} is still going on.`, 'Wait for it to end, or stop it.');
  return resume(repository, past, request, host);
}

/** The named run, else the last writing one, unless that has nothing to go on with and a review since has. */
export function findResumable(gitDir: string, id: string | undefined): PastRun {
  if (id !== undefined) return findRun(gitDir, id);
  const writer = findEntry(gitDir, undefined, (entry) => isRun(entry) && isWriting(entry) && hadWork(entry));
  if (writer && isRun(writer) && writer.state.verdict !== 'pass' && !undoneBy(latestUndos(gitDir), writer.state.run))
    return writer;
  const isUnpassedReview = ({ state }: PastRun): boolean => state.plan.preset === 'review' && state.verdict !== 'pass';
  return findRun(gitDir, undefined, (past) => hadWork(past) && (isWriting(past) || isUnpassedReview(past)));
}

export function refuseToResume(repository: Repository, state: RunState, request: ResumeRequest): void {
  const undo = undoneBy(latestUndos(repository.gitDir), state.run);
  if (undo) {
    throw new LappingError(
      `Run ${state.run} has been undone.`,
      `Start a new run with \`lapping\`, or bring this one's work back first with \`lapping undo ${undo}\`.`,
    );
  }
  if (isOnlyForReceipts(state, request)) return;
  // A decision can be changed after a pass: what is settled would otherwise be out of reach for good.
  if (state.verdict === 'empty' || (state.verdict === 'pass' && (request.decisions.length === 0 || state.plan.build))) {
    throw new LappingError(
      `Run ${state.run} ended as "${state.verdict}", so there is nothing to resume.`,
      'Start a new run with `lapping`.',
    );
  }
  if (state.plan.build) refuseToResumeBuild(state, request.skip);
  refuseChangedSettings(repository.root, state.plan);
}

function isOnlyForReceipts(state: RunState, { decisions }: ResumeRequest): boolean {
  return lacksReceipts(state) && decisions.length === 0;
}

async function resume(
  repository: Repository,
  { journal, state }: PastRun,
  request: ResumeRequest,
  host: Host,
): Promise<RunResult> {
  refuseToResume(repository, state, request);
  const run = new Run(repository, journal, state, host);
  if (isOnlyForReceipts(state, request)) {
    await guardSecrets(run);
    await settleReceipts(run, 'pass');
    return { state: run.state };
  }
  if (state.frozen && request.decisions.length > 0) await guardSecrets(run);
  if (state.plan.build) return resumeBuild(run, request);
  const questionId = state.handEdits?.question?.id;
  const answer = request.decisions.flatMap((argument) => answerTo(questionId, argument) ?? []).at(-1);
  const decisions = request.decisions.filter((argument) => !answerTo(questionId, argument));
  const resumed = planResume(state, { ...request, decisions: await maskWithin(decisions) }, host.callingAgent);
  if (state.verdict === 'pass' && state.plan.preset === 'finish') await refuseNewWork(run);
  if (!state.landing) await returnCommittedFixes(run);
  run.emit({ ...resumed, isOver: (isOver(run.state, resumed) && (await isCommitIntact(run))) || undefined });
  if (answer) run.emit({ type: 'edits-answered', answer, decidedBy: host.callingAgent });
  return drive(run);
}

async function resumeBuild(run: Run, request: ResumeRequest): Promise<RunResult> {
  const { answer, rest } = sortDecisions(run.state, await maskWithin([...request.decisions]));
  const planned = planResume(run.state, { ...request, decisions: rest, skip: [] }, run.host.callingAgent);
  const resumed = {
    ...planned,
    retry: [],
    recheck: mayRecheck(run.state, answer) ? planned.recheck : [],
    skipsPublishing: request.skip.length > 0 || undefined,
  };
  if (answer) run.emit({ type: 'build-answered', answer, decidedBy: run.host.callingAgent });
  run.emit({ ...resumed, isOver: (isOver(run.state, resumed) && (await isCommitIntact(run))) || undefined });
  return drive(run);
}

/** It was stopped just after its final commit. What the user has done since is another change. */
function isOver(state: RunState, resumed: EventOf<'run-resumed'>): boolean {
  const { frozen, approval } = state;
  if (frozen?.change.mode !== 'pre-commit' || approval === undefined || frozen.tree !== frozen.snapshot.headTree)
    return false;
  const ahead = fold(state, { ...resumed, isOver: true });
  return next(ahead)[0]?.kind === 'stop' && decideVerdict(ahead).verdict === 'pass';
}

/** Later commits have left its files alone. One that was made from a stale index takes the fixes out again. */
async function isCommitIntact({ repository, store, frozen, state }: Run): Promise<boolean> {
  const own = new Set([...frozen.change.paths, ...fixedPaths(state)]);
  const changed = await store.changedPaths(frozen.tree, await store.treeOf(await headCommit(repository)));
  return !changed.some((path) => own.has(path));
}

/** Work begun after a run has passed is another change, and must not be committed under this one's name. */
async function refuseNewWork(run: Run): Promise<void> {
  const { snapshot } = await takeSnapshot(run.store, run.filter());
  if (snapshot.tree === run.frozen.snapshot.tree || snapshot.tree === snapshot.headTree) return;
  throw new LappingError(
    `Run ${run.state.run} has passed, and there is uncommitted work since: ${listSome(await run.store.changedPaths(snapshot.headTree, snapshot.tree))}.`,
    'Commit or stash that first, then give the decision again.',
  );
}

/** What is tried again, and what the user has decided since. Pure. */
export function planResume(state: RunState, request: ResumeRequest, decidedBy?: string): EventOf<'run-resumed'> {
  const names = state.stages.map(({ name }) => name);
  const unknown = request.skip.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new LappingError(
      `This run has no model stage "${unknown}" to skip.`,
      `Its model stages are: ${names.join(', ') || 'none'}.`,
    );
  }
  const decided = request.decisions.map((argument) =>
    parseDecision(argument, state.findings, canTriageRules(state), decidedBy),
  );
  const landing = [state.accepted ?? [], state.trial?.fixes ?? [], state.returning].flat();
  const busy = decided.find(({ id }) => landing.some(({ ids }) => ids.includes(id)));
  if (busy)
    throw new LappingError(
      `A fix for ${busy.id} is about to land.`,
      'Run `lapping resume` without that decision first.',
    );

  // An agent that has just changed its copy is not asked again straight away; a later resume does that.
  const isAfterMutation = state.halt?.kind === 'mutated';
  const retried = state.findings.flatMap(({ id, standing: { retryAs, helperFailed: _, reason, ...rest } }): Move[] =>
    retryAs && !isAfterMutation
      ? [{ id, standing: { ...rest, status: retryAs, reason: `tried again after ${reason}` } }]
      : [],
  );
  const askedAgain = state.findings.flatMap(({ id, standing: { suggestion, ...standing } }): Move[] =>
    suggestion?.status === 'failed' ? [{ id, standing }] : [],
  );
  const stages = state.stages.filter(({ name }) => !request.skip.includes(name));
  // A panel has no next stage to go on to, and most of the finders whose answers were dropped did nothing wrong.
  const retry = stages
    .filter((stage) =>
      stage.finder
        ? lastRound(stage) && !isUsable(lastRound(stage))
        : !isAfterMutation && isWorthRetrying({ ...state, stages }, stage),
    )
    .map(({ name }) => name);
  // A pause for another reason must not have a limit walked into again.
  const isUnread =
    state.stages.every(({ rounds }) => rounds.every(({ status }) => status === 'unavailable')) &&
    (state.halt ? state.halt.kind === 'limit' : state.verdict !== undefined);
  return {
    type: 'run-resumed',
    ...overAllowance({}, request),
    onStretch: state.plan.onStretch === 'ask' ? request.onStretch : undefined,
    commit: state.verdict === 'pass' && state.approval === 'leave' ? false : undefined,
    skip: [...request.skip],
    recheck: currentChecks(state).filter(isInTheWay).map(checkKey),
    retry,
    choosesAgain: (state.plan.quick && isUnread) || undefined,
    moves: [...askedAgain, ...retried, ...decided],
  };
}

function isWorthRetrying(state: RunState, stage: StageState): boolean {
  const last = lastRound(stage);
  if (!last || isUsable(last)) return false;
  // A run that only paused on its way is not sent back; one that ended without this review is.
  const hasEnded = state.verdict !== undefined && state.halt === undefined;
  if (last.status === 'mutated' || last.status === 'blocked')
    return hasEnded && (stage.required || !state.stages.some(hasReviewed));
  return stage.required || ((hasEnded || state.halt?.kind === 'limit') && !state.stages.some(hasReviewed));
}
