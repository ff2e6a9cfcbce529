import type { CallRange } from '../model/forecast.ts';
import type { Plan } from '../model/plan.ts';

export interface StageOutlook {
  cap: number;
  /** The calls that its first review still has to pay for: one, one for each part, or none. */
  unpaid: number;
  /** How many calls a review of the whole takes. */
  parts: number;
  /** Its cached review raises something that is not settled. */
  hasFindings: boolean;
}

const NONE: CallRange = { least: 0, most: 0 };

export function addRanges(ranges: readonly CallRange[]): CallRange {
  return ranges.reduce((sum, { least, most }) => ({ least: sum.least + least, most: sum.most + most }), NONE);
}

/** Each stage's calls, with the verifying and fixing of what it finds. `isFixDue`: the rules have found something to fix. */
export function rangesOf(plan: Plan, stages: readonly StageOutlook[], isFixDue: boolean): CallRange[] {
  const isPanel = plan.stages.some(({ finder }) => finder);
  // Once a fix may land, the later stages may see another tree, of which the cache may know more or less.
  let [mayChange, isReplayed] = [isFixDue, false];
  return stages.map(({ cap, unpaid, parts, hasFindings }) => {
    const mayFind = unpaid > 0 || hasFindings;
    if (plan.preset === 'review') return { least: unpaid, most: unpaid + Number(mayFind && !isPanel) };
    if (!mayFind && !mayChange) return NONE;
    const range = {
      least: isReplayed ? 0 : unpaid,
      most: (mayChange ? parts : unpaid) + (cap - 1) * parts + cap * 2,
    };
    [mayChange, isReplayed] = [true, isReplayed || hasFindings];
    return range;
  });
}
