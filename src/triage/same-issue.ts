import { compareTexts, weigh } from './wording/compare.ts';
import type { Evidence } from './wording/evidence.ts';

// The threshold and the weights are what `scripts/bench/same-issue.mjs --weights` prints.
// Fit them again after any change in `wording/`.

/** The likeness from which two findings count as one. It favours precision, since a wrong merge hides a bug. */
export const SAME_ISSUE: number = 0.65;

const WEIGHTS: Evidence = {
  prior: -3.12,
  sharedTerms: 5.01,
  length: -1.69,
  otherLeadingName: -1.74,
  sharedKinds: 2.41,
  sharedKindsWhenBrief: 3.24,
  otherKinds: -2.87,
  forkedOpening: -2.85,
};

/** How likely two findings' texts are to describe one problem, from 0 to 1. A blank text is like nothing. */
export function likeness(a: string, b: string): number {
  const comparison = compareTexts(a, b);
  return typeof comparison === 'number' ? comparison : weigh(comparison, WEIGHTS);
}

/** Whether two code-review comments describe the same problem, judged by their wording alone. */
export function sameIssue(a: string, b: string): boolean {
  return likeness(a, b) >= SAME_ISSUE;
}
