import { compareTexts, weigh } from './wording/compare.ts';
import type { Evidence } from './wording/evidence.ts';

// The threshold and the weights are what `scripts/bench/same-issue.mjs --weights` prints.
// Fit them again after any change in `wording/`.

/** The likeness from which two findings count as one. It favours precision, since a wrong merge hides a bug. */
export const SAME_ISSUE: number = 0.6;

const WEIGHTS: Evidence = {
  prior: -1.48,
  sharedTerms: 3.67,
  unsharedTerms: -2.16,
  brevity: -1.81,
  otherLeadingName: -1.1,
  sharedKinds: 2.92,
  sharedKindsWhenBrief: 2.41,
  otherKinds: -1.81,
  forkedOpening: -1.65,
};

/**
 * How likely two findings' texts are to describe one problem, from 0 to 1. A blank text is like nothing.
 * Only the same terms in the same order give 1; anything else stays below 0.99.
 */
export function likeness(a: string, b: string): number {
  const comparison = compareTexts(a, b);
  return typeof comparison === 'number' ? comparison : weigh(comparison, WEIGHTS);
}

/** Whether two code-review comments describe the same problem, judged by their wording alone. */
export function sameIssue(a: string, b: string): boolean {
  return likeness(a, b) >= SAME_ISSUE;
}
