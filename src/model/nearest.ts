import { closest, distance } from 'fastest-levenshtein';

/** The candidate that a word most likely stands for. With `isForced`, one is named however far off it is. */
export function nearestTo(word: string, candidates: readonly string[], { isForced = false } = {}): string | undefined {
  const typed = word.toLowerCase();
  const lowered = candidates.map((candidate) => candidate.toLowerCase());
  if (candidates.length === 0) return undefined;
  const best = closest(typed, lowered);
  if (distance(typed, best) <= Math.min(3, Math.ceil(typed.length / 3))) return candidates[lowered.indexOf(best)];
  if (!isForced) return undefined;
  // `timeout` is nearer to `timeoutSeconds` than its edit distance says.
  const longer = lowered.find((candidate) => candidate.includes(typed) || typed.includes(candidate));
  return candidates[lowered.indexOf(longer ?? best)];
}
