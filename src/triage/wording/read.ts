import { defectKindsIn } from './defect-kinds.ts';
import { type Token, tokenize } from './tokens.ts';
import { COMMON, PREDICATES } from './vocabulary.ts';

const COMMON_WEIGHT = 0.5;
const FEWEST_WORDS_TO_TELL_LANGUAGE = 6;
const LEAST_FAMILIAR_SHARE = 0.25;
// `truncateLabel` reports no truncation, but `KeyError`, `NaN` and `ReDoS` do name defects.
const PROJECT_NAME = /[._]|^[a-z]+[A-Z][a-z]|^[A-Z][a-z]+(?!Error|Exception|Type|Pointer)[A-Z][a-z]{2}/;

/** What the comparison needs to know about one finding's text. */
export interface Wording {
  tokens: readonly Token[];
  /** The terms in the order written, repeats included. */
  sequence: readonly string[];
  /** How much each term tells: 1 for an uncommon word said once. */
  weights: ReadonlyMap<string, number>;
  /** The sum of the weights. */
  size: number;
  /** The identifiers in the order written, each as its terms. */
  names: readonly (readonly string[])[];
  /** The sequence with a blank for each identifier. */
  frame: string;
  /** The terms that say what the finding is about, as against what is wrong with it. */
  subjects: ReadonlySet<string>;
  kinds: ReadonlySet<string>;
  isEnglish: boolean;
}

export function readWording(text: string): Wording {
  const tokens = tokenize(text);
  const weights = weighTerms(tokens);
  const names = tokens.filter(({ isName, terms }) => isName && terms.length > 0).map(({ terms }) => terms);
  return {
    tokens,
    sequence: tokens.flatMap(({ terms }) => terms),
    weights,
    size: [...weights.values()].reduce((sum, weight) => sum + weight, 0),
    names: [...new Map(names.map((terms) => [terms.join(' '), terms])).values()],
    frame: tokens.flatMap(({ isName, terms }) => (isName ? ['_'] : terms)).join(' '),
    subjects: new Set(tokens.filter(isSubject).flatMap(({ terms }) => terms)),
    kinds: kindsWithout([], tokens),
    isEnglish: looksEnglish(tokens),
  };
}

/** The kinds of defect that a text names even with these terms blanked out. */
export function kindsWithout(gaps: readonly string[], tokens: readonly Token[]): Set<string> {
  const isBlank = ({ text, terms }: Token): boolean =>
    PROJECT_NAME.test(text) || terms.some((term) => gaps.includes(term));
  return defectKindsIn(tokens.map((token) => (isBlank(token) ? 'name' : token.text.toLowerCase())).join(' '));
}

/** A term's repeats and an identifier's parts both count, by the square root of their number. */
function weighTerms(tokens: readonly Token[]): Map<string, number> {
  const weights = new Map<string, number>();
  for (const { isName, terms } of tokens) {
    for (const term of terms) {
      const isWholeName = isName && terms.length === 1;
      const weight = (COMMON.has(term) && !isWholeName ? COMMON_WEIGHT : 1) / Math.sqrt(terms.length);
      weights.set(term, Math.hypot(weight, weights.get(term) ?? 0));
    }
  }
  return weights;
}

function isSubject({ text, isName, terms }: Token): boolean {
  return isName || (terms.some((term) => !PREDICATES.has(term)) && defectKindsIn(text.toLowerCase()).size === 0);
}

function looksEnglish(tokens: readonly Token[]): boolean {
  const words = tokens.filter(({ isName, text }) => !isName && /\p{L}/u.test(text));
  const familiar = words.filter(({ terms }) => terms.every((term) => COMMON.has(term) || PREDICATES.has(term)));
  return words.length < FEWEST_WORDS_TO_TELL_LANGUAGE || familiar.length >= words.length * LEAST_FAMILIAR_SHARE;
}
