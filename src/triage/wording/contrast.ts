import type { Wording } from './read.ts';
import { VAGUE } from './vocabulary.ts';

// Sizes, in weighted terms: about one sentence, and about one clause.
const SENTENCE = 7;
const CLAUSE = 4;
const LONGEST_SWAP = 2;

/** Whether the two differ in the one detail that matters, which no amount of shared wording makes up for. */
export function contrasts(first: Wording, second: Wording): boolean {
  const eitherWay = (rule: (claim: Wording, other: Wording) => boolean): boolean =>
    rule(first, second) || rule(second, first);
  return (
    eitherWay(differByNegation) ||
    differBySwap(first, second) ||
    eitherWay(differInNames) ||
    differInFigures(first, second) ||
    nameSiblings(first, second) ||
    blameDifferentThings(first, second)
  );
}

/** "The flag is set on failure", "The flag is not set on failure", whatever the second goes on to say. */
function differByNegation(first: Wording, second: Wording): boolean {
  const [claim, other] = [first.sequence, second.sequence];
  const affirmed = (terms: readonly string[]): string[] => terms.filter((term) => term !== 'not');
  const [statement, retold] = [affirmed(claim), affirmed(other)];
  if (!statement.every((term, at) => term === retold[at])) return false;
  if (statement.length === retold.length) return claim.length !== other.length;
  // "`x` may be null" and "`x` has no null check" agree.
  if (shareAKind(first, second)) return false;
  const isNegatedAlike = claim.every((term, at) => term === other[at]);
  return !isNegatedAlike && claim.includes('not') !== other.includes('not');
}

/** One sentence with a word or two exchanged, however often they occur: "width is not checked", "height is not checked". */
function differBySwap(first: Wording, second: Wording): boolean {
  const [these, those] = [ownTerms(first, second), ownTerms(second, first)];
  if ([these, those].some((own) => own.length === 0 || own.length > LONGEST_SWAP)) return false;
  if (frameAround(these, first) !== frameAround(those, second)) return false;
  // "Not checked" and "not validated" are two ways to name one kind of defect.
  const isOneKind = shareAKind(first, second);
  const isHarmless = (term: string): boolean =>
    VAGUE.has(term) || (isOneKind && !first.subjects.has(term) && !second.subjects.has(term));
  return ![...these, ...those].every(isHarmless);
}

/**
 * One sentence about different identifiers, whatever the second goes on to say.
 * `user.name` may be shortened to `name`, but `user` is something else.
 */
function differInNames(claim: Wording, other: Wording): boolean {
  if (!`${other.frame} `.startsWith(`${claim.frame} `)) return false;
  if (claim.frame === other.frame && claim.names.length !== other.names.length) return true;
  return claim.names.some((name, at) => {
    const [one, another] = [` ${name.join(' ')}`, ` ${other.names[at]?.join(' ')}`];
    return !one.endsWith(another) && !another.endsWith(one);
  });
}

function shareAKind(first: Wording, second: Wording): boolean {
  return [...first.kinds].some((kind) => second.kinds.has(kind));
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

/** One names `req.user` and the other `req.body`. Long texts name many things, so they must also share no name. */
function nameSiblings(first: Wording, second: Wording): boolean {
  const compounds = ({ names }: Wording): Wording['names'] => names.filter((name) => name.length > 1);
  const ownNames = (wording: Wording, other: Wording): Wording['names'] =>
    compounds(wording).filter((name) => name.some((term) => !other.weights.has(term)));
  const [these, those] = [ownNames(first, second), ownNames(second, first)];
  const shareAName = these.length < compounds(first).length || those.length < compounds(second).length;
  if (shareAName && Math.max(first.size, second.size) > SENTENCE) return false;
  return these.some((name) => those.some((other) => areSiblings(name, other)));
}

function areSiblings(name: readonly string[], other: readonly string[]): boolean {
  return name.length === other.length && name.filter((term, at) => term === other[at]).length >= name.length / 2;
}

/** Short claims with no subject in common: "Possible null dereference of user", "The order may be null". */
function blameDifferentThings(first: Wording, second: Wording): boolean {
  if (Math.max(first.size, second.size) > SENTENCE || Math.min(first.size, second.size) > CLAUSE) return false;
  const subjectsOf = ({ subjects }: Wording): string[] => [...subjects].filter((term) => !VAGUE.has(term));
  const [these, those] = [subjectsOf(first), subjectsOf(second)];
  return these.length > 0 && those.length > 0 && !these.some((term) => those.includes(term));
}
