import { LENSES, type Lens } from '../model/finding.ts';
import type { StagePlan } from '../model/plan.ts';

/** Dealt there and back, this gives the two gravest lenses, and the two of a small change, different reviewers. */
const DEALING_ORDER: Lens[] = ['bug', 'security', 'quality', 'performance'];

/** Spreads the four finders over the reviewers. Those that are not installed stay in the list, to be reported so. */
export function planPanel(stages: readonly StagePlan[]): StagePlan[] {
  // Stages go from the cheapest to the strongest, so the last is dealt to first.
  const reviewers = stages
    .filter(({ skipped }) => !skipped)
    .toReversed()
    .toSorted((first, second) => Number(second.required) - Number(first.required));
  const seats = [...reviewers, ...reviewers.toReversed()];
  const finders = LENSES.flatMap((lens): StagePlan[] => {
    const seat = seats[DEALING_ORDER.indexOf(lens) % seats.length];
    if (!seat) return [];
    const standIns = seat.required ? [] : reviewers.filter((other) => other !== seat);
    return [
      { name: lens, cap: 1, required: true, finder: { lens, agents: [seat, ...standIns].map(({ name }) => name) } },
    ];
  });
  return [...finders, ...stages.filter(({ skipped }) => skipped)];
}
