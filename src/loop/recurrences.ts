import { findRecurrences, isReal } from '../triage/recurrences.ts';
import { recentRuns } from './history/past-runs.ts';
import type { Run } from './run.ts';

const RUNS_TO_SEARCH = 30;

/** Marks the findings that this worktree's latest runs raised too, on any branch. */
export function markRecurrences(run: Run): void {
  const { findings } = run.state;
  if (!findings.some(isReal)) return;
  const earlier = [...recentRuns(run.repository.gitDir, RUNS_TO_SEARCH + 1)].flatMap(({ state }) =>
    state.run < run.state.run ? state : [],
  );
  const byId = findRecurrences(findings, earlier);
  if (Object.keys(byId).length > 0) run.emit({ type: 'recurrences-found', byId });
}
