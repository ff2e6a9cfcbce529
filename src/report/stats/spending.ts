import { type CallRecord, isPaid, tokensOf } from '../../model/call.ts';
import type { Spending, Sum } from '../../model/stats.ts';

export function spendingOf(calls: readonly CallRecord[]): Spending {
  const paid = calls.filter(isPaid);
  return {
    calls: paid.length,
    failedCalls: paid.filter(({ outcome }) => outcome === 'failed').length,
    cacheHits: calls.length - paid.length,
    tokens: sumOf(paid.map(tokensOf)),
    seconds: sumOf(paid.map(({ seconds }) => seconds)),
  };
}

function sumOf(figures: readonly (number | undefined)[]): Sum {
  const recorded = figures.filter((figure) => figure !== undefined);
  const sum = rounded(recorded.reduce((total, figure) => total + figure, 0));
  const unrecordedCalls = figures.length - recorded.length;
  return {
    total: unrecordedCalls === 0 ? sum : null,
    atLeast: unrecordedCalls > 0 && recorded.length === 0 ? null : sum,
    unrecordedCalls,
  };
}

export function perFinding(sum: number | null, findings: number): number | null {
  return sum === null || findings === 0 ? null : rounded(sum / findings);
}

/** Drops the noise that adding tenths leaves. */
function rounded(figure: number): number {
  return Math.round(figure * 1000) / 1000;
}
