import { rm } from 'node:fs/promises';
import { History } from '../../git/history.ts';
import { createPathFilter } from '../../git/path-filter.ts';
import { parseRange } from '../../git/range.ts';
import type { Repository } from '../../git/repository.ts';
import { editsToLooseFixes, takeSnapshot } from '../../git/snapshot.ts';
import { TreeStore } from '../../git/tree-store.ts';
import { Detached } from '../../journal/detached.ts';
import { Driver } from '../../journal/driver.ts';
import type { Journal, UndoJournal } from '../../journal/journal.ts';
import { createWorkDirectory, isOwnDirectory } from '../../journal/work-directory.ts';
import { LappingError, toProblem } from '../../model/error.ts';
import type { Outcome } from '../../model/finding.ts';
import type { RunSummary } from '../../model/history.ts';
import type { Halt } from '../../model/outcome.ts';
import type { Report } from '../../model/report.ts';
import { shortRun } from '../../model/short-ids.ts';
import { isUnfinished, type UndoState } from '../../model/undo.ts';
import { buildReport } from '../../report/build-report.ts';
import { problemsOf } from '../../report/verdict-words.ts';
import { isRun, openEntry, type PastEntry, type PastRun, undoneBy } from './past-runs.ts';

type Undos = ReadonlyMap<string, UndoState>;

export const STOPPED: Record<'running' | 'killed', (run: string) => Halt> = {
  running: (run) => ({
    kind: 'interrupted',
    message: 'The run is still going on.',
    suggestion: `\`lapping status ${shortRun(run)} --wait\` waits for its end.`,
  }),
  killed: (run) => ({
    kind: 'interrupted',
    message: 'The run was killed before it came to an end.',
    suggestion: `\`lapping resume ${shortRun(run)}\` goes on from there.`,
  }),
};

function stateOf(entry: PastEntry): RunSummary['state'] {
  // One that is detached may be paused and still going on: it sleeps until a limit resets.
  const isPaused = isRun(entry) && (entry.state.verdict ?? 'paused') === 'paused';
  if (isPaused && new Detached(entry.journal.directory).isRunning) return 'running';
  if (isRun(entry) ? entry.state.verdict : !isUnfinished(entry.undo)) return 'ended';
  return new Driver(entry.journal.directory).isRunning ? 'running' : 'killed';
}

/** A run's report as it stands today. One that has not ended never reads as more than paused. */
export function reportOf(entry: PastRun, undos: Undos): Report & Pick<RunSummary, 'state' | 'undoneBy'> {
  const { workDirectory } = new Driver(entry.journal.directory);
  const report = buildReport(entry.state, workDirectory && isOwnDirectory(workDirectory) ? workDirectory : undefined);
  const state = stateOf(entry);
  const undo = undoneBy(undos, entry.state.run);
  return {
    ...report,
    state,
    undoneBy: undo,
    stopped: state === 'ended' ? report.stopped : STOPPED[state](entry.state.run),
    notes: [...report.notes, ...(undo ? [`This run has been undone by run ${undo}.`] : [])],
  };
}

export function summaryOf(entry: PastEntry, undos: Undos): RunSummary {
  const common = { ...blankSummary(entry.journal), state: stateOf(entry) };
  if (!isRun(entry)) {
    const { intent, reason } = entry.undo;
    const obstacles = [
      ...(reason ? [{ message: `It was abandoned: ${reason}.`, suggestion: '`lapping undo` tries again.' }] : []),
      ...(common.state === 'killed' ? [{ message: 'It was killed.', suggestion: '`lapping undo` completes it.' }] : []),
    ];
    const kind = intent.isRedo ? 'redo' : 'undo';
    return {
      ...common,
      kind,
      branch: intent.effects.branch,
      commits: reason ? [] : intent.commits,
      origin: intent.origin,
      obstacles,
    };
  }
  const { plan, frozen } = entry.state;
  const report = reportOf(entry, undos);
  const tally = (outcome: Outcome): number => report.findings.filter((finding) => finding.outcome === outcome).length;
  const isDraft = plan.preset === 'contract';
  return {
    ...common,
    kind: plan.preset,
    verdict: isDraft ? null : report.verdict,
    branch: frozen?.snapshot.branch ?? null,
    goal: report.contract?.goal ?? null,
    commits: report.commits,
    findings: { open: tally('open'), fixed: tally('fixed'), deferred: tally('deferred'), rejected: tally('rejected') },
    calls: report.calls,
    undoneBy: report.undoneBy,
    obstacles:
      isDraft || report.undoneBy ? [] : problemsOf(report).map(({ message, suggestion }) => ({ message, suggestion })),
  };
}

/** For `log`, where a damaged or newer journal is one line among others. */
export function summaryOfJournal(journal: Journal | UndoJournal, undos: Undos): RunSummary | undefined {
  try {
    const entry = openEntry(journal);
    return entry && summaryOf(entry, undos);
  } catch (error) {
    if (!(error instanceof LappingError)) throw error;
    return { ...blankSummary(journal), obstacles: [toProblem(error)] };
  }
}

function blankSummary(journal: Journal | UndoJournal): RunSummary {
  const { startedAt = null, updatedAt = null } = journal.times();
  return {
    run: journal.run,
    kind: 'unreadable',
    state: 'ended',
    verdict: null,
    startedAt,
    updatedAt,
    branch: null,
    goal: null,
    commits: [],
    calls: 0,
    obstacles: [],
    findings: { open: 0, fixed: 0, deferred: 0, rejected: 0 },
  };
}

/** Whether the branch or the files that a run covered differ from how it left them. When that cannot be told, they do. */
export async function hasChangedSince(repository: Repository, { state: { plan, frozen } }: PastRun): Promise<boolean> {
  if (!frozen) return true;
  const { range } = plan.selection;
  if (plan.preset === 'review' && range !== undefined) {
    // A pull request's commits are pinned, and its remote is not asked.
    if (plan.selection.pullRequest) return false;
    return (await new History(repository).resolve(parseRange(range).to)) !== frozen.snapshot.head;
  }
  let scratch: string | undefined;
  try {
    // Not the run's own store, which must not grow by being looked at.
    scratch = await createWorkDirectory(repository.root);
    const filter = createPathFilter(plan.selection, plan.private, frozen.setAside);
    const before = frozen.snapshot;
    const { snapshot } = await takeSnapshot(new TreeStore(repository, scratch), filter, before);
    const isSame = snapshot.head === before.head && snapshot.branch === before.branch && snapshot.tree === before.tree;
    return !isSame || editsToLooseFixes(before, snapshot).length > 0;
  } catch (error) {
    if (error instanceof LappingError) return true;
    throw error;
  } finally {
    if (scratch) await rm(scratch, { recursive: true, force: true });
  }
}
