import { CommitRefused } from '../git/commit.ts';
import { LARGE_COPY_FILES } from '../git/copy.ts';
import type { Repository } from '../git/repository.ts';
import { IndexLocked } from '../git/user-index.ts';
import { Driver } from '../journal/driver.ts';
import type { Journal } from '../journal/journal.ts';
import { remember } from '../journal/memory.ts';
import { createJournal, stateDirectory } from '../journal/runs.ts';
import { createWorkDirectory, isOwnDirectory, removeWorkDirectory } from '../journal/work-directory.ts';
import { LappingError, toProblem } from '../model/error.ts';
import { JOURNAL_VERSION } from '../model/event.ts';
import type { Halt } from '../model/outcome.ts';
import { isWritingPlan, type Plan } from '../model/plan.ts';
import { hasReviewed, type RunState } from '../model/state.ts';
import { findUnwritableGitDirectory } from '../process/enclosure.ts';
import { maskWithin } from '../rules/mask.ts';
import { needsFreshCopy } from './build/own-work.ts';
import { finishSwitch } from './build/switch.ts';
import { Consultant } from './calls/consult.ts';
import { forWaitingCommit } from './commit-hook.ts';
import { initialState } from './fold/fold.ts';
import { guardSecrets } from './guard-secrets.ts';
import { pruneAfterRun } from './history/prune.ts';
import { next, type Step } from './next.ts';
import { settleReceipts } from './receipts/settle.ts';
import { markRecurrences } from './recurrences.ts';
import { asOnlyWriter, type Repair, returnCommittedFixes } from './repair.ts';
import { Halted, type Host, Run } from './run.ts';
import { sealPlan } from './run-secrets.ts';
import { recallStep, saveSettled } from './settled.ts';
import { applyRulesStep } from './steps/apply-rules.ts';
import { approveStep } from './steps/approve.ts';
import { checkStep } from './steps/check.ts';
import { chooseReviewerStep } from './steps/choose-reviewer.ts';
import { commitStep, finishCommitStep } from './steps/commit.ts';
import { compareStep } from './steps/compare.ts';
import { draftContractStep, findContractStep } from './steps/contract.ts';
import { decideStep } from './steps/decide.ts';
import { fixStep } from './steps/fix.ts';
import { freezeStep } from './steps/freeze.ts';
import { handOverStep, measureEditsStep } from './steps/hand-edits.ts';
import { finishLandingStep, landStep, takeBackStep } from './steps/land.ts';
import { writeMessageStep } from './steps/message.ts';
import { offerCheckStep } from './steps/offer-check.ts';
import { checkFixesStep, mergeDuplicatesStep, seatPanelStep } from './steps/panel.ts';
import { reviewStep } from './steps/review.ts';
import { judgeTrialStep, rollBackStep } from './steps/roll-back.ts';
import { scanSecretsStep } from './steps/scan-secrets.ts';
import { suggestStep } from './steps/suggest.ts';
import { verifyStep } from './steps/verify.ts';
import { decideVerdict } from './verdict.ts';

export interface RunResult {
  state: RunState;
  /** Set when the work directory was kept. */
  workDirectory?: string;
}

/** `prepared` is the journal of a run whose folder had to be filled before it could be planned. */
export async function startRun(repository: Repository, plan: Plan, host: Host, prepared?: Journal): Promise<RunResult> {
  const locked = findUnwritableGitDirectory(stateDirectory(repository.gitDir));
  if (locked) throw new LappingError(locked.message, locked.suggestion);
  const result = await (isWritingPlan(plan)
    ? asOnlyWriter(repository, host, (repair) => begin(repository, plan, host, repair))
    : begin(repository, plan, host, undefined, prepared));
  await pruneAfterRun(repository.gitDir, { mayLock: isWritingPlan(plan) });
  return result;
}

async function begin(
  repository: Repository,
  typed: Plan,
  host: Host,
  repair?: Repair,
  prepared?: Journal,
): Promise<RunResult> {
  const directory = await createWorkDirectory(repository.root);
  const journal = prepared ?? createJournal(repository.gitDir);
  new Driver(journal.directory).take(directory);
  const plan = await sealPlan(typed, journal);
  const started = {
    type: 'run-started',
    formatVersion: JOURNAL_VERSION,
    run: journal.run,
    plan,
    startedBy: host.callingAgent,
  } as const;
  journal.append(started);
  const run = new Run(repository, journal, initialState(started), host);
  host.observe(started, run.state);
  run.emit({ type: 'work-opened', directory });
  for (const note of repair?.notes ?? []) run.note(note);
  if (plan.message !== typed.message) run.note('A likely secret in the -m message was masked.');
  if (plan.given?.contract.goal !== typed.given?.contract.goal) run.note('A likely secret in the goal was masked.');
  return drive(run);
}

/** Takes whatever step is due until none is. A fresh run and a resumed one differ only in their state. */
export async function drive(run: Run): Promise<RunResult> {
  if (!isOwnDirectory(run.state.workDirectory ?? ''))
    run.emit({ type: 'work-opened', directory: await createWorkDirectory(run.repository.root) });
  const driver = new Driver(run.journal.directory);
  driver.take(run.workDirectory);
  run.writeContract();
  const consultant = new Consultant(run);
  for (let steps = next(run.state); steps.length > 0; steps = next(run.state)) {
    const wasOver = run.state.halt !== undefined;
    try {
      // A landing that is journalled is completed first: it takes a moment, and leaves the tree whole.
      if (!run.state.halt && !run.state.landing) run.host.signal.throwIfAborted();
      const reviews = steps.filter((step) => step.kind === 'review');
      if (!steps.every((step) => leadsStraightToCommit(run, step))) run.lastComparison.forget();
      await reviewStep(run, consultant, reviews);
      for (const step of steps) if (step.kind !== 'review') await perform(run, consultant, step);
      // Saved as they are made, so that a run which is killed and never resumed has not paid for them in vain.
      if (steps.some(({ kind }) => kind === 'verify' || kind === 'decide')) saveSettled(run);
    } catch (error) {
      if (wasOver || run.state.verdict) throw error;
      run.emit({ type: 'halted', halt: await maskWithin(haltFor(error, run.host.signal)) });
    }
  }
  consultant.cache.shelf.prune();
  const workDirectory = await closeWorkDirectory(run);
  driver.release(workDirectory);
  return { state: run.state, workDirectory };
}

/** These write nothing and wait for no one before the commit. A call for the message is followed by a new comparison. */
function leadsStraightToCommit(run: Run, { kind }: Step): boolean {
  return kind === 'write-message' || kind === 'commit' || (kind === 'approve' && !run.asker);
}

export async function perform(
  run: Run,
  consultant: Consultant,
  step: Exclude<Step, { kind: 'review' }>,
): Promise<void> {
  switch (step.kind) {
    case 'freeze':
      await freezeStep(run);
      return guardSecrets(run);
    case 'compare':
      return compareStep(run);
    case 'find-contract':
      return findContractStep(run);
    case 'scan-secrets':
      return scanSecretsStep(run);
    case 'apply-rules':
      return applyRulesStep(run);
    case 'draft-contract':
      return draftContractStep(run, consultant, step.id);
    case 'seat-panel':
      return seatPanelStep(run);
    case 'choose-reviewer':
      return chooseReviewerStep(run, consultant);
    case 'merge-duplicates':
      return mergeDuplicatesStep(run);
    case 'check-fixes':
      return checkFixesStep(run, consultant, step.id, step.findings);
    case 'suggest':
      return suggestStep(run, consultant, step.id, step.findings);
    case 'verify':
      return verifyStep(run, consultant, step.id, step.findings);
    case 'fix':
      return fixStep(run, consultant, step.id, step.findings);
    case 'decide':
      return decideStep(run, step.findings);
    case 'offer-check':
      return offerCheckStep(run);
    case 'recall':
      return recallStep(run);
    case 'hand-over':
      return handOverStep(run, step.findings);
    case 'measure-edits':
      return measureEditsStep(run);
    case 'roll-back':
      return rollBackStep(run);
    case 'judge-trial':
      return judgeTrialStep(run);
    case 'land':
      return landStep(run);
    case 'take-back':
      return takeBackStep(run);
    case 'finish-landing':
      return finishLandingStep(run);
    case 'check':
      if (!needsFreshCopy(run)) return checkStep(run, step.checks);
      return (await import('./build/fresh-checks.ts')).checkFreshStep(run, step.checks);
    case 'building':
      return (await import('./build/perform.ts')).BUILD_STEPS[step.step](run, consultant, step.id);
    case 'finish-switch':
      await finishSwitch(run);
      return;
    case 'write-message':
      return writeMessageStep(run, consultant, step.id);
    case 'approve':
      return approveStep(run);
    case 'commit':
      return commitStep(run);
    case 'finish-commit':
      return finishCommitStep(run);
    case 'stop':
      return stop(run);
  }
}

async function stop(run: Run): Promise<void> {
  if (!run.state.landing && run.state.halt?.kind !== 'error') await returnCommittedFixes(run);
  const { verdict, obstacles } = forWaitingCommit(run, decideVerdict(run.state));
  const { plan, frozen, stages, commits } = run.state;
  const isWhole = plan.preset === 'finish' && plan.selection.paths.length === 0 && plan.selection.exclude.length === 0;
  // Commits count as passed only as they stand: not in part, and not thanks to edits that are still uncommitted.
  if (verdict === 'pass' && isWhole && stages.some(hasReviewed) && frozen && frozen.tree === frozen.snapshot.headTree) {
    remember(run.repository.gitDir, 'passedCommits', [...frozen.change.commits, ...commits.map(({ id }) => id)]);
  }
  if (run.state.halt?.kind !== 'error' && !plan.build) saveSettled(run);
  if (plan.preset === 'review' && !run.state.halt) markRecurrences(run);
  await settleReceipts(run, verdict);
  run.emit({ type: 'run-stopped', verdict, obstacles, runSeconds: run.seconds });
}

function haltFor(error: unknown, signal: AbortSignal): Halt {
  // Ctrl-C reaches git too, so whatever was thrown after it is only its echo.
  if (signal.aborted)
    return {
      kind: 'interrupted',
      message: 'The run was interrupted.',
      suggestion: '`lapping resume` goes on from here.',
    };
  if (error instanceof Halted) return error.halt;
  if (error instanceof CommitRefused) return { kind: 'commit-refused', ...toProblem(error), detail: error.output };
  if (error instanceof IndexLocked)
    return {
      kind: 'commit-refused',
      message: error.message,
      suggestion: `${error.suggestion} Then run \`lapping resume\`.`,
    };
  const isDebugging = process.env.LAPPING_DEBUG && error instanceof Error && !(error instanceof LappingError);
  return { kind: 'error', ...toProblem(error), detail: isDebugging ? error.stack : undefined };
}

async function closeWorkDirectory(run: Run): Promise<string | undefined> {
  const { plan, verdict, calls, frozen, contract } = run.state;
  const isGood = verdict === 'pass' || verdict === 'empty' || (plan.preset === 'contract' && contract !== undefined);
  const holdsNothing = verdict === 'error' && calls === 0;
  // Findings are what a review is for, and no sign that the run went wrong.
  const isFullReview = plan.preset === 'review' && verdict === 'findings';
  if (plan.keepWork || !(isGood || isFullReview || holdsNothing)) return run.workDirectory;
  const isLarge = calls > 0 && frozen !== undefined && (await run.store.entries(frozen.tree)).size > LARGE_COPY_FILES;
  removeWorkDirectory(run.workDirectory, { isLarge });
  return undefined;
}
