import { type CallRecord, roleSchema } from '../../model/call.ts';
import { groupBy } from '../../model/group-by.ts';
import { RULES_STAGE } from '../../model/plan.ts';
import type {
  FindingCounts,
  HelperStats,
  Issue,
  ReviewerStats,
  RunYield,
  Source,
  Stats,
  Sum,
} from '../../model/stats.ts';
import { unique } from '../../model/text.ts';
import { removedBeforeFrontier } from './cheap-pass.ts';
import { perFinding, spendingOf } from './spending.ts';

const RULES: Source = { agent: RULES_STAGE, model: null };
const NOT_TIMED: Sum = { total: null, atLeast: null, unrecordedCalls: 0 };

/** `runs` has the oldest first, and `issues` are their findings. */
export function tally(runs: readonly RunYield[], issues: readonly Issue[]): Omit<Stats, 'span'> {
  const calls = runs.flatMap((run) => run.calls);
  const reviews = calls.filter(({ role }) => role === 'review');
  const raisers = issues.flatMap(raisersOf);
  const hasRules = runs.some(({ hasRunRules }) => hasRunRules) || raisers.some((raiser) => isSame(raiser, RULES));
  const reviewers = distinct([...(hasRules ? [RULES] : []), ...reviews.map(sourceOf), ...raisers]);
  return {
    reviewers: reviewers.map((reviewer) => reviewerStats(reviewer, issues, madeBy(reviewer, reviews))),
    helpers: helperStats(calls),
    total: { ...countsOf(issues), ...spendingOf(calls) },
    removedBeforeFrontier: removedBeforeFrontier(runs, issues.filter(isConfirmed)),
  };
}

function reviewerStats(reviewer: Source, issues: readonly Issue[], calls: readonly CallRecord[]): ReviewerStats {
  const isAmong = (sources: Source[]): boolean => sources.some((source) => isSame(source, reviewer));
  const own = issues.filter((issue) => isAmong(raisersOf(issue)));
  const counts = countsOf(own);
  const spending = { ...spendingOf(calls), ...(isSame(reviewer, RULES) && { seconds: NOT_TIMED }) };
  // Its answers were all paid for elsewhere: in CI, or by a run that is no longer kept.
  const paidFor = spending.calls === 0 && spending.cacheHits > 0 ? 0 : counts.confirmed;
  return {
    ...reviewer,
    ...counts,
    foundFirst: own.filter((issue) => isConfirmed(issue) && isAmong(firstRaisersOf(issue))).length,
    ...spending,
    tokensPerConfirmed: perFinding(spending.tokens.total, paidFor),
    secondsPerConfirmed: perFinding(spending.seconds.total, paidFor),
  };
}

function helperStats(calls: readonly CallRecord[]): HelperStats[] {
  return roleSchema.options.flatMap((role) => {
    if (role === 'review') return [];
    const own = calls.filter((call) => call.role === role);
    return distinct(own.map(sourceOf)).map((source) => ({ role, ...source, ...spendingOf(madeBy(source, own)) }));
  });
}

function countsOf(issues: readonly Issue[]): FindingCounts {
  return { raised: issues.length, confirmed: issues.filter(isConfirmed).length, fixed: issues.filter(isFixed).length };
}

/** The user's dismissal outranks the verifier. */
function isConfirmed(issue: Issue): boolean {
  const standing = issue.at(-1)?.trail.wordings[0].standing;
  const isDismissed = standing?.status === 'rejected' && standing.isUsersChoice === true;
  return !isDismissed && issue.some(({ trail }) => trail.wasConfirmed);
}

/** Of one run's findings about it, the last counts: a fix after which it came back did not hold. */
function isFixed(issue: Issue): boolean {
  return issue.some(
    ({ run, trail }, index) => trail.fixedAt !== undefined && !run.isUndone && issue[index + 1]?.run !== run,
  );
}

function raisersOf(issue: Issue): Source[] {
  return issue.flatMap(({ trail }) => trail.raisings);
}

/** Several, when they were finders on one panel. */
function firstRaisersOf([first]: Issue): Source[] {
  const raisings = first?.trail.raisings ?? [];
  const earliest = Math.min(...raisings.map(({ at }) => at));
  return raisings.filter(({ at }) => at === earliest);
}

function sourceOf({ agent, model }: CallRecord): Source {
  return { agent, model: model ?? null };
}

function madeBy(source: Source, calls: readonly CallRecord[]): CallRecord[] {
  return calls.filter((call) => isSame(sourceOf(call), source));
}

function isSame(first: Source, second: Source): boolean {
  return first.agent === second.agent && first.model === second.model;
}

/** In the order in which the agents first appear, with each one's models together. */
function distinct(sources: readonly Source[]): Source[] {
  return [...groupBy(sources, ({ agent }) => agent)].flatMap(([agent, own]) =>
    unique(own.map(({ model }) => model)).map((model) => ({ agent, model })),
  );
}
