import { bytesOf } from '../../diff/size.ts';
import { isPaid } from '../../model/call.ts';
import { describeLargeSpend, NEVER_LARGE_BYTES, type SpendHistory } from '../../quota/expected-spend.ts';
import { recentRuns } from '../history/past-runs.ts';
import type { Run } from '../run.ts';

const RUNS_TO_LEARN_FROM = 20;

export function readSpendHistory(run: Run): SpendHistory {
  const others = [...recentRuns(run.repository.gitDir, RUNS_TO_LEARN_FROM + 1)];
  return others.flatMap(({ state }) => (state.run === run.state.run ? [] : [state.ledger]));
}

export async function diffBytesOf(run: Run): Promise<number> {
  return bytesOf((await run.reviewable()).files);
}

/** For just before a run first pays to have the whole change read. */
export async function warnOfLargeSpend(run: Run): Promise<void> {
  const { ledger, stages, plan } = run.state;
  if (ledger.some((call) => isPaid(call) && (call.role === 'review' || call.role === 'contract'))) return;
  const bytes = await diffBytesOf(run);
  if (bytes < NEVER_LARGE_BYTES) return;
  const due = stages.filter(({ skipped, rounds }) => !skipped && rounds.length === 0);
  const readers = due.map(({ name, finder }) => finder?.agents[0] ?? name).slice(plan.quick ? -1 : 0);
  const warning = describeLargeSpend(readSpendHistory(run), readers, bytes);
  if (warning) run.note(warning);
}
