import { contrasts, nameRivals, spellNamesDifferently } from './contrast.ts';
import { type Evidence, gatherEvidence, termOverlap } from './evidence.ts';
import { readWording, type Wording } from './read.ts';
import { differOnlyInConsequence, withoutSharedClauses } from './shared-clauses.ts';

// Only the same terms in the same order score higher, so that callers can tell a repeat from a rewording.
const MERELY_SIMILAR = 0.98;
const MOST_REMEMBERED = 8192;
const LONGEST_REMEMBERED = 10_000;

// Every claim may be compared with every other, so each is read once.
const remembered = new Map<string, Wording>();

/** Gives a likeness from 0 to 1 where a rule settles it, and otherwise the evidence to be weighed. */
export function compareTexts(a: string, b: string): number | Evidence {
  const repeat = compareAsRepeats(a, b);
  if (repeat !== undefined) return repeat;
  const [one, other] = withoutSharedClauses(a, b);
  const [first, second] = [wordingOf(one), wordingOf(other)];
  if (first.size === 0 || second.size === 0) return 0;
  if (nameRivals(first, second)) return 0;
  if (!differOnlyInConsequence(one, other) && contrasts(first, second)) return 0;
  // The word lists are English. Without them, shared filler would pass for a shared subject.
  if (!first.isEnglish && !second.isEnglish) return Math.min(termOverlap(first, second) ** 2, MERELY_SIMILAR);
  return gatherEvidence(first, second);
}

/** The likeness of two texts with the same terms in the same order, which is quick to tell. Undefined for any others. */
export function compareAsRepeats(a: string, b: string): number | undefined {
  if (a === b) return a.trim() === '' ? 0 : 1;
  const [first, second] = [wordingOf(a), wordingOf(b)];
  if (!haveSameTerms(first, second)) return undefined;
  return spellNamesDifferently(first, second) ? 0 : 1;
}

/** A logistic model: each sign moves the log odds by its weight. */
export function weigh(evidence: Evidence, weights: Evidence): number {
  const signs = Object.keys(evidence) as (keyof Evidence)[];
  const logOdds = signs.reduce((sum, sign) => sum + weights[sign] * evidence[sign], 0);
  return Math.min(1 / (1 + Math.exp(-logOdds)), MERELY_SIMILAR);
}

function haveSameTerms(first: Wording, second: Wording): boolean {
  return (
    first.size > 0 &&
    first.sequence.length === second.sequence.length &&
    first.sequence.every((term, index) => term === second.sequence[index])
  );
}

function wordingOf(text: string): Wording {
  if (text.length > LONGEST_REMEMBERED) return readWording(text);
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  const wording = remembered.get(text) ?? readWording(text);
  remembered.set(text, wording);
  return wording;
}
