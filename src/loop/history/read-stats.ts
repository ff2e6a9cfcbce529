import { Journal } from '../../journal/journal.ts';
import { listJournals } from '../../journal/runs.ts';
import { LappingError, toProblem } from '../../model/error.ts';
import type { RunYield, Span, Stats } from '../../model/stats.ts';
import { tally } from '../../report/stats/tally.ts';
import { groupIntoIssues } from '../../triage/across-runs.ts';
import { latestUndos, undoneBy } from './past-runs.ts';
import { yieldOf } from './run-yield.ts';

/** Over every run that this worktree still keeps. */
export function readStats(gitDir: string): Stats {
  const undos = latestUndos(gitDir);
  const runs: RunYield[] = [];
  const leftOut: Span['leftOut'] = [];
  const times: string[] = [];
  for (const journal of listJournals(gitDir).sort((first, second) => (first.run < second.run ? -1 : 1))) {
    try {
      if (!(journal instanceof Journal)) {
        // Read only to be named if it is damaged: the fixes that it took back then count as made.
        journal.read();
        continue;
      }
      const run = yieldOf(journal.read(), undoneBy(undos, journal.run) !== undefined);
      if (!run) continue;
      runs.push(run);
      times.push(...Object.values(journal.times()).filter((time) => time !== undefined));
    } catch (error) {
      if (!(error instanceof LappingError)) throw error;
      leftOut.push({ run: journal.run, ...toProblem(error) });
    }
  }
  times.sort();
  const undoneRuns = runs.filter(({ isUndone }) => isUndone).length;
  return {
    span: { runs: runs.length, undoneRuns, from: times[0] ?? null, to: times.at(-1) ?? null, leftOut },
    ...tally(runs, groupIntoIssues(runs)),
  };
}
