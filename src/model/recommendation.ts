import type { GateRule } from './breach.ts';
import { type Finding, isSerious, type StretchChoice } from './finding.ts';
import { linesOf } from './size.ts';

const SMALL_FIX_LINES = 20;
/** Breaking only these costs a reader some lines, and commits the project to nothing. */
const MILD_RULES: readonly GateRule[] = ['outside', 'companions'];

export interface Recommendation {
  choice: StretchChoice;
  why: string;
}

/** The answer that most people would give about a fix that outgrows the contract. */
export function recommend({ severity, standing: { breaches = [], parked, isByHand } }: Finding): Recommendation {
  if (isByHand) return { choice: 'widen', why: 'the edit is your own' };
  if (!isSerious(severity)) return { choice: 'defer', why: `a ${severity} finding can wait for a change of its own` };
  const isSmall = parked?.size !== undefined && linesOf(parked.size) <= SMALL_FIX_LINES;
  if (isSmall && breaches.length > 0 && breaches.every(({ rule }) => MILD_RULES.includes(rule)))
    return { choice: 'widen', why: `the finding is ${severity}, and its fix is small and only needs more files` };
  return { choice: 'stopgap', why: `a ${severity} finding should not wait, but its full fix deserves its own review` };
}

/** What each answer would do for this finding. */
export function describeChoices({ standing: { parked, isByHand } }: Finding): Record<StretchChoice, string> {
  if (isByHand) {
    return {
      widen: 'amend the contract and keep your edit',
      stopgap: 'you cut your edit down to what fits',
      defer: 'you take your edit out, and the finding becomes a follow-up',
    };
  }
  return {
    widen: parked ? 'amend the contract and land this patch' : 'amend the contract and let the fixer make the full fix',
    stopgap: 'the smallest fix that fits, and a follow-up',
    defer: 'leave it as a follow-up',
  };
}

/** The rule that the fix breaks, or the verifier's word where no fix has been tried. */
export function describeStretch({ standing: { reason, breaches } }: Finding): string {
  return breaches ? reason : `the verifier expects its fix to outgrow the contract: ${reason}`;
}
