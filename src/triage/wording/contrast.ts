import { kindsWithout, type Wording } from './read.ts';
import type { Token } from './tokens.ts';
import { RIVALS, VAGUE } from './vocabulary.ts';

// Sizes, in weighted terms: about one sentence, and about one clause.
const SENTENCE = 7;
const CLAUSE = 4;
const LONGEST_SWAP = 2;
// These are faults of one value, so it matters whether that is an object or its member.
const KINDS_OF_A_VALUE = ['null', 'validation'];

/** Whether the two differ in the one detail that matters, which no amount of shared wording makes up for. */
export function contrasts(first: Wording, second: Wording): boolean {
  const eitherWay = (rule: (claim: Wording, other: Wording) => boolean): boolean =>
    rule(first, second) || rule(second, first);
  return (
    eitherWay(differByNegation) ||
    differBySwap(first, second) ||
    placeDefectDifferently(first, second) ||
    eitherWay(differInNames) ||
    (areShort(first, second) && spellNamesDifferently(first, second)) ||
    eitherWay(blameMemberAndOwner) ||
    differInFigures(first, second) ||
    nameSiblings(first, second) ||
    blameDifferentThings(first, second)
  );
}

/** Each picks another of some alternatives: "allows SQL injection", "allows path traversal". */
export function nameRivals(first: Wording, second: Wording): boolean {
  // A long text mentions much in passing, so only the first term of its own counts.
  const most = areShort(first, second) ? undefined : 1;
  const [these, those] = [ownTerms(first, second).slice(0, most), ownTerms(second, first).slice(0, most)];
  return RIVALS.some((rivals) => [these, those].every((own) => own.some((term) => rivals.includes(term))));
}

/** As words, "items" and "entries" mean the same. As identifiers they are two things. */
export function spellNamesDifferently(first: Wording, second: Wording): boolean {
  const spelling = ({ text }: Token): string => text.toLowerCase().replace(/[._$]/g, '');
  const ownNames = (claim: Wording, other: Wording): string[] => {
    const known = new Set(other.tokens.map(spelling));
    return claim.tokens
      .filter((token) => token.isName && !known.has(spelling(token)))
      .map(({ terms }) => terms.join(' '));
  };
  const those = ownNames(second, first);
  return ownNames(first, second).some((name) => those.includes(name));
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
  // "Not checked" and "not validated" are two ways to name one kind of defect,
  // but in "the error from close is ignored" the rest of the sentence names it.
  const isPlaced = isNamedWithout(these, first, second) && isNamedWithout(those, second, first);
  const isOneKind = shareAKind(first, second) && (!isPlaced || [...these, ...those].includes('not'));
  const isHarmless = (term: string): boolean =>
    VAGUE.has(term) || (isOneKind && !first.subjects.has(term) && !second.subjects.has(term));
  return ![...these, ...those].every(isHarmless);
}

/** One defect in the same words, then another object or condition: "Race when reading the cache", "Race on the log file". */
function placeDefectDifferently(first: Wording, second: Wording): boolean {
  if (!areShort(first, second)) return false;
  const [these, those] = [ownTerms(first, second), ownTerms(second, first)];
  if (!specificSubjects(first).some((term) => these.includes(term))) return false;
  if (!specificSubjects(second).some((term) => those.includes(term))) return false;
  if (frameAround([...these, 'not'], first) !== frameAround([...those, 'not'], second)) return false;
  return isNamedWithout(these, first, second) && isNamedWithout(those, second, first);
}

/** Whether the claim names all the kinds of defect that the two share, even without these terms. */
function isNamedWithout(gaps: readonly string[], claim: Wording, other: Wording): boolean {
  const left = kindsWithout(gaps, claim.tokens);
  return shareAKind(claim, other) && [...claim.kinds].every((kind) => left.has(kind) || !other.kinds.has(kind));
}

/** "user.address may be null", "Possible null dereference of user". */
function blameMemberAndOwner(claim: Wording, other: Wording): boolean {
  if (!areShort(claim, other)) return false;
  const own = ownTerms(claim, other);
  const isAboutAValue = KINDS_OF_A_VALUE.some((kind) => claim.kinds.has(kind) && other.kinds.has(kind));
  return claim.names.some((name) => {
    if (own.includes(name[0] ?? '') || !own.includes(name.at(-1) ?? '')) return false;
    // "Reading user.name throws when user is null" blames the owner after all.
    if (claim.sequence.filter((term) => term === name[0]).length > 1) return false;
    const rest = claim.sequence.filter((term) => !(own.includes(term) && name.includes(term)));
    return isAboutAValue || rest.join(' ') === other.sequence.join(' ');
  });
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

function areShort(first: Wording, second: Wording): boolean {
  return Math.max(first.size, second.size) <= SENTENCE;
}

function specificSubjects({ subjects }: Wording): string[] {
  return [...subjects].filter((term) => !VAGUE.has(term));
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
  if (shareAName && !areShort(first, second)) return false;
  return these.some((name) => those.some((other) => areSiblings(name, other)));
}

function areSiblings(name: readonly string[], other: readonly string[]): boolean {
  return name.length === other.length && name.filter((term, at) => term === other[at]).length >= name.length / 2;
}

/** Short claims with no subject in common: "Possible null dereference of user", "The order may be null". */
function blameDifferentThings(first: Wording, second: Wording): boolean {
  if (!areShort(first, second) || Math.min(first.size, second.size) > CLAUSE) return false;
  const [these, those] = [specificSubjects(first), specificSubjects(second)];
  return these.length > 0 && those.length > 0 && !these.some((term) => those.includes(term));
}
