import type { Contract } from '../model/contract.ts';
import { nearestTo } from '../model/nearest.ts';
import { matchPaths, parentsOf } from '../model/paths.ts';
import { unique } from '../model/text.ts';
import { pathsIn } from './terms.ts';

const MAX_NAMED = 20;
// Each is tried on every file of the repository.
const MAX_COUNTED = 200;

/** A mistyped path lets nothing in, or keeps nothing out. It is no error, since a fix may create the file. */
export function describeUnmatchedPaths({ inScope, nonGoals }: Contract, known: readonly string[]): string[] {
  const sections = [
    ['In scope', inScope],
    ['Non-goals', nonGoals],
  ] as const;
  const candidates = unique(known.flatMap((path) => [path, ...parentsOf(path)]));
  const exact = new Set(candidates);
  const unmatched: { title: string; path: string }[] = [];
  for (const [title, items] of sections) {
    for (const path of unique(pathsIn(items))) {
      if (unmatched.length < MAX_COUNTED && !exact.has(path) && !known.some(matchPaths([path])))
        unmatched.push({ title, path });
    }
  }
  const notes = unmatched.slice(0, MAX_NAMED).flatMap(({ title, path }) => {
    const nearest = nearestTo(path.replace(/^\.\/|\/\**$/g, ''), candidates);
    // "Performance" is prose.
    if (!nearest && /^\p{Lu}\p{Ll}+$/u.test(path)) return [];
    return `The contract's path ${path}, under ${title}, matches no file.${nearest ? ` Did you mean ${nearest}?` : ''}`;
  });
  const rest = unmatched.length - MAX_NAMED;
  return rest > 0
    ? [
        ...notes,
        `${unmatched.length < MAX_COUNTED ? '' : 'At least '}${rest} more of the contract's paths match no file.`,
      ]
    : notes;
}
