import { unique } from '../model/text.ts';
import { describeDecider, type Widening } from '../model/widening.ts';

/** What was let in, apart for each who chose it. */
export function describeWidenings(widenings: readonly Widening[]): string[] {
  return unique(widenings.map(({ decidedBy }) => decidedBy)).flatMap((agent) => {
    const own = widenings.filter(({ decidedBy }) => decidedBy === agent);
    const paths = unique(own.flatMap((widening) => widening.paths));
    const widened = `${describeDecider(agent).replace(/^./, (first) => first.toUpperCase())} widened the contract`;
    return [
      ...(paths.length > 0 ? [`${widened} by ${paths.join(', ')}.`] : []),
      ...unique(own.flatMap(({ allowances }) => allowances)).map((allowed) => `${widened} to allow this: ${allowed}.`),
    ];
  });
}
