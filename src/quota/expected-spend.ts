import { type CallRecord, isPaid, tokensOf } from '../model/call.ts';
import { thousands } from '../model/text.ts';

/** The calls of this repository's earlier runs, a list for each run. */
export type SpendHistory = readonly (readonly CallRecord[])[];

const BYTES_PER_TOKEN = 4;
/** No smaller change is called unusual, so most runs need not read their history at all. */
export const NEVER_LARGE_BYTES = 16 * 1024;
const UNUSUAL_FACTOR = 4;
/** With no history to go by. */
const LARGE_BYTES = 256 * 1024;

function median(values: readonly number[]): number | undefined {
  const sorted = values.toSorted((first, second) => first - second);
  const [low, high] = [sorted[Math.ceil(sorted.length / 2) - 1], sorted[Math.floor(sorted.length / 2)]];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

function isFirstReview(call: CallRecord): boolean {
  return call.role === 'review' && call.round === 1 && call.outcome === 'answered';
}

/** One review call: the median of this agent's earlier ones, each moved by the difference in the size of the diff. */
export function expectReview(history: SpendHistory, agent: string, diffBytes: number): number | undefined {
  const scaled = history
    .flat()
    .filter((call) => call.agent === agent && isFirstReview(call))
    .flatMap((call) => {
      const tokens = tokensOf(call);
      if (tokens === undefined) return [];
      const apartFromDiff = Math.max(0, tokens - (call.diffBytes ?? diffBytes) / BYTES_PER_TOKEN);
      return apartFromDiff + diffBytes / BYTES_PER_TOKEN;
    });
  const tokens = median(scaled);
  return tokens === undefined ? undefined : Math.round(tokens);
}

export function measuredRuns(history: SpendHistory): SpendHistory {
  return history.filter((calls) => calls.some((call) => isFirstReview(call) && call.usage));
}

/** What verifying, fixing, drafting and re-reviews have added to the first reviews, as a share of those. */
export function shareBeyondReviews(history: SpendHistory): number {
  const sum = (calls: CallRecord[]): number => calls.reduce((total, call) => total + (tokensOf(call) ?? 0), 0);
  const calls = measuredRuns(history).flat().filter(isPaid);
  const first = sum(calls.filter(isFirstReview));
  return first > 0 ? (sum(calls) - first) / first : 0;
}

/** Undefined unless a diff of this size is far beyond what this repository's reviewers have been given. */
export function describeLargeSpend(
  history: SpendHistory,
  readers: readonly string[],
  diffBytes: number,
): string | undefined {
  const usual = median(history.flatMap((calls) => bytesRead(calls) ?? []));
  if (diffBytes < (usual === undefined ? LARGE_BYTES : Math.max(NEVER_LARGE_BYTES, usual * UNUSUAL_FACTOR)))
    return undefined;
  const expected = readers.map((agent) => expectReview(history, agent, diffBytes));
  const tokens = expected.reduce((sum: number, each) => sum + (each ?? diffBytes / BYTES_PER_TOKEN), 0);
  const comparison = usual ? `, ${thousands(diffBytes / usual)} times the usual here` : '';
  const cost = expected.includes(undefined) ? 'to read it' : 'for the first reviews';
  return `An unusually large spend: the diff is ${thousands(diffBytes / 1024)} KB${comparison}, so expect about ${thousands(tokens)} tokens ${cost}. --max-tokens sets a budget, and --quick uses one reviewer.`;
}

/** What one reviewer of a run was given first, in all its parts. */
function bytesRead(calls: readonly CallRecord[]): number | undefined {
  const reviews = calls.filter((call) => isFirstReview(call) && call.diffBytes !== undefined);
  const own = reviews.filter(({ stage }) => stage === reviews[0]?.stage);
  return own.length > 0 ? own.reduce((sum, { diffBytes = 0 }) => sum + diffBytes, 0) : undefined;
}
