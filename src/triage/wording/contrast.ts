import type { Wording } from './read.ts';
import { VAGUE } from './vocabulary.ts';

// Sizes, in weighted terms: about one sentence, and about one clause.
const SENTENCE = 7;
const CLAUSE = 4;
const LONGEST_SWAP = 2;

/** Whether the two differ in the one detail that matters, which no amount of shared wording makes up for. */
export function contrasts(first: Wording, second: Wording): boolean {
  return (
    differByNegation(first, second) ||
    differBySwap(first, second) ||
    differInNames(first, second) ||
    differInFigures(first, second) ||
    nameSiblings(first, second) ||
    blameDifferentThings(first, second)
  );
}

/** "The flag is set on failure", "The flag is not set on failure". */
function differByNegation(first: Wording, second: Wording): boolean {
  const affirmed = ({ sequence }: Wording): string => sequence.filter((term) => term !== 'not').join(' ');
  return first.sequence.length !== second.sequence.length && affirmed(first) === affirmed(second);
}

/** One sentence with a word or two exchanged, however often they occur: "width is not checked", "height is not checked". */
function differBySwap(first: Wording, second: Wording): boolean {
  const [these, those] = [ownTerms(first, second), ownTerms(second, first)];
  if ([these, those].some((own) => own.length === 0 || own.length > LONGEST_SWAP)) return false;
  if (frameAround(these, first) !== frameAround(those, second)) return false;
  // "Not checked" and "not validated" are two ways to name one kind of defect.
  const isOneKind = [...first.kinds].some((kind) => second.kinds.has(kind));
  const isHarmless = (term: string): boolean =>
    VAGUE.has(term) || (isOneKind && !first.subjects.has(term) && !second.subjects.has(term));
  return ![...these, ...those].every(isHarmless);
}

/** One sentence about different identifiers. `user.name` may be shortened to `name`, but `user` is something else. */
function differInNames(first: Wording, second: Wording): boolean {
  if (first.frame !== second.frame) return false;
  if (first.names.length !== second.names.length) return true;
  return first.names.some((name, at) => {
    const [one, other] = [` ${name.join(' ')}`, ` ${second.names[at]?.join(' ')}`];
    return !one.endsWith(other) && !other.endsWith(one);
  });
}

function ownTerms(wording: Wording, other: Wording): string[] {
  return [...wording.weights.keys()].filter((term) => !other.weights.has(term));
}

function frameAround(gaps: readonly string[], { sequence }: Wording): string {
  return sequence
    .map((term) => (gaps.includes(term) ? '_' : term))
    .join(' ')
    .replace(/_(?: _)+/g, '_');
}

/** Both quote figures, and neither's are among the other's in the same order: "from 30 to 3", "from 3 to 30". */
function differInFigures(first: Wording, second: Wording): boolean {
  const [these, those] = [figuresOf(first), figuresOf(second)];
  return !isSubsequence(these, those) && !isSubsequence(those, these);
}

/** Leaves out 1, which like 0 (read as "zero") turns up in any explanation of a bug. */
function figuresOf({ weights }: Wording): string[] {
  return [...weights.keys()].filter((term) => /^\d+$/.test(term) && term !== '1');
}

function isSubsequence(part: readonly string[], whole: readonly string[]): boolean {
  return whole.reduce((found, term) => (term === part[found] ? found + 1 : found), 0) === part.length;
}

/** One short claim names `req.user` and the other `req.body`. */
function nameSiblings(first: Wording, second: Wording): boolean {
  if (Math.max(first.size, second.size) > SENTENCE) return false;
  const ownNames = (wording: Wording, other: Wording): Wording['names'] =>
    wording.names.filter((name) => name.length > 1 && name.some((term) => !other.weights.has(term)));
  const those = ownNames(second, first);
  return ownNames(first, second).some((name) =>
    those.some((other) => name.length === other.length && name.filter((term, at) => term !== other[at]).length === 1),
  );
}

/** Short claims with no subject in common: "Possible null dereference of user", "The order may be null". */
function blameDifferentThings(first: Wording, second: Wording): boolean {
  if (Math.max(first.size, second.size) > SENTENCE || Math.min(first.size, second.size) > CLAUSE) return false;
  const subjectsOf = ({ subjects }: Wording): string[] => [...subjects].filter((term) => !VAGUE.has(term));
  const [these, those] = [subjectsOf(first), subjectsOf(second)];
  return these.length > 0 && those.length > 0 && !these.some((term) => those.includes(term));
}
