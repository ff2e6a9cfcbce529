import { localDay } from '../../model/local-time.ts';
import { RULES_STAGE } from '../../model/plan.ts';
import type { FindingCounts, ReviewerStats, Source, Span, Spending, Stats, Sum } from '../../model/stats.ts';
import { count, listSome, plainLine, thousands, unique } from '../../model/text.ts';
import type { Paint } from '../paint.ts';
import { wrap } from '../wrap.ts';
import { type Row, table } from './table.ts';

const SPENDING_HEADINGS = ['calls', 'failed', 'cached', 'tokens', 'time'];
const AT_LEAST = '≥';

export function describeStats(stats: Stats, paint: Paint): string[] {
  const { span, reviewers, helpers, total } = stats;
  const leftOut = describeLeftOut(span).map((line) => paint('yellow', line));
  if (span.runs === 0)
    return leftOut.length > 0 ? leftOut : ['This worktree has no run yet. Start one with `lapping`.'];
  const models = reviewers.filter(({ agent }) => agent !== RULES_STAGE);
  const findings: Row[] = [
    ['Findings', 'raised', 'confirmed', 'fixed', 'found first'],
    ...reviewers.map((reviewer): Row => [nameOf(reviewer), ...countCells(reviewer), String(reviewer.foundFirst)]),
    ['all, each counted once', ...countCells(total)],
  ];
  const spending: Row[] = [
    ['Model calls', ...SPENDING_HEADINGS],
    ...models.map((reviewer): Row => [`review: ${nameOf(reviewer)}`, ...spendingCells(reviewer)]),
    ...helpers.map((helper): Row => [`${helper.role}: ${nameOf(helper)}`, ...spendingCells(helper)]),
    ['all', ...spendingCells(total)],
  ];
  const yields: Row[] = [['Reviewing, per confirmed finding', 'tokens', 'time'], ...models.map(perConfirmedRow)];
  const blocks = [
    [...wrap(describeSpan(span)), ...leftOut],
    reviewers.length > 0 ? table(findings, paint) : [],
    total.calls + total.cacheHits > 0 ? table(spending, paint) : ['No model was called.'],
    models.length > 0 ? table(yields, paint) : [],
    models.length > 0 ? wrap(describeRemoved(stats)) : [],
    wrap(describeGaps(total)).map((line) => paint('dim', line)),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? ['', ...lines] : [])).slice(1);
}

function describeSpan({ runs, undoneRuns, from, to }: Span): string {
  const days = unique([from, to].flatMap((time) => (time === null ? [] : localDay(new Date(time)))));
  const when = days.length === 0 ? '' : days.length === 1 ? `, on ${days[0]}` : `, from ${days.join(' to ')}`;
  const undone = undoneRuns > 0 ? ` ${undoneRuns} undone: the cost counts, the fixes do not.` : '';
  return `Over the ${count(runs, 'run')} that this worktree keeps${when}.${undone}`;
}

function describeLeftOut({ leftOut }: Span): string[] {
  if (leftOut.length === 0) return [];
  const runs = listSome(
    leftOut.map(({ run }) => run),
    3,
  );
  return wrap(`Left out: ${count(leftOut.length, 'run')} that cannot be read (${runs}). \`lapping log\` says why.`);
}

function describeRemoved({ removedBeforeFrontier: { runs, byCheapPass, byRules } }: Stats): string {
  if (runs === 0) return 'No run had a frontier round for a cheap pass to go before.';
  return `Before a frontier round, the cheap pass removed ${count(byCheapPass, 'defect')} and the rules ${byRules}, in ${count(runs, 'run')} that had one.`;
}

function describeGaps({ calls, tokens, seconds }: Spending): string {
  const gaps = Object.entries({ Tokens: tokens, Times: seconds }).flatMap(([what, { unrecordedCalls }]) =>
    unrecordedCalls > 0 ? `${what} were not recorded for ${unrecordedCalls} of ${count(calls, 'call')}.` : [],
  );
  const isPartial = [tokens, seconds].some(({ total, atLeast }) => total === null && atLeast !== null);
  return [...gaps, ...(isPartial ? [`${AT_LEAST} marks a sum that lacks some.`] : [])].join(' ');
}

function nameOf({ agent, model }: Source): string {
  return plainLine(agent === RULES_STAGE ? agent : `${agent} ${model ?? '(model unknown)'}`);
}

function countCells({ raised, confirmed, fixed }: FindingCounts): string[] {
  return [raised, confirmed, fixed].map(String);
}

function spendingCells({ calls, failedCalls, cacheHits, tokens, seconds }: Spending): string[] {
  return [...[calls, failedCalls, cacheHits].map(String), sumCell(tokens, thousands), sumCell(seconds, asTime)];
}

function perConfirmedRow(reviewer: ReviewerStats): Row {
  const { confirmed, tokens, seconds } = reviewer;
  if (confirmed === 0) return [nameOf(reviewer), '-', '-'];
  if (reviewer.calls === 0) return [nameOf(reviewer), 'unknown', 'unknown'];
  return [nameOf(reviewer), sumCell(tokens, thousands, confirmed), sumCell(seconds, asTime, confirmed)];
}

function sumCell({ total, atLeast }: Sum, format: (figure: number) => string, sharedBy = 1): string {
  if (atLeast === null) return 'unknown';
  return `${total === null ? AT_LEAST : ''}${format(atLeast / sharedBy)}`;
}

function asTime(seconds: number): string {
  if (seconds < 59.95) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  const twoDigits = (figure: number): string => String(figure % 60).padStart(2, '0');
  return minutes < 60 ? `${minutes}m${twoDigits(whole)}s` : `${Math.floor(minutes / 60)}h${twoDigits(minutes)}m`;
}
