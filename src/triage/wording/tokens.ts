import { stem } from './stem.ts';
import { FILLER, PHRASES, SYNONYMS } from './vocabulary.ts';

// A claim says what is wrong early on; the cut bounds the work on whatever follows.
const LONGEST_TEXT = 1500;
// Where a bug is says nothing about which bug it is, and lines move.
const LINE_NUMBERS = /\b(?:lines? ?|L)\d+(?:(?: ?[-–] ?|,? and |, | to )L?\d+)*|(?<=\.[a-z]{1,5})(?::\d+)+(?:-\d+)?/gi;
// Reviewers open with a label, such as "[High]" or "Potential bug:", that says how much it matters and no more.
const LABELS =
  /^(?:[\s*_#[(]*(?:(?:critical|high|medium|low|major|minor|severity|priority|potential|possible|bug|issue|nit|note|warning|p\d) ?)+\**[:\]])+/i;
const ASIDES = /\b(?:e\.g|i\.e|I (?:think|believe|suspect)|looks like)\b|(?<=\w)['’]s\b/gi;
const NEGATIONS = /(?:\bca|\bwo)?n['’]t\b|\bcannot\b|\bfail(?:s|ing)? to\b/gi;
const NEGATIVE_PREFIX = /\bun(?!defined|der|ique|ified|ited)(?=[a-z]{2,}ed\b|caught\b)/gi;
const PHRASE = new RegExp(`\\b(?:${[...PHRASES.keys()].join('|').replaceAll(' ', '[ -]')})\\b`, 'gi');
// These scripts put no spaces between words, so each character stands as one.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
const TOKEN = /[\p{L}\p{M}\p{N}_$]+(?:\.[\p{L}_$][\p{L}\p{N}_$]*)*|[<>!=]=+|&&|\|\||\?\?|[<>]|(?<=\s)-\d+/gu;
// Outside backticks these signs are mostly punctuation.
const QUOTED_TOKEN = new RegExp(`${TOKEN.source}|(?<= )[-+*/%](?= )`, 'gu');
// A plain word is a name if it is called, "close()", or has a capital in mid-sentence, "the error from Close".
const BARE_NAME = /(?<![\w.])[a-z]\w*(?=\(\))|(?<=\b[a-z]+ )[A-Z][a-z]+\b(?![.(]\w| [A-Z])/g;
const NAME_BREAK = /[._$]+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;

export interface Token {
  text: string;
  /** An identifier, known by its shape or its backticks. */
  isName: boolean;
  /** Its parts, stemmed and with one word for all synonyms. Empty for a filler word. */
  terms: string[];
}

export function tokenize(text: string): Token[] {
  const pieces = text
    .slice(0, LONGEST_TEXT)
    .normalize('NFKC')
    .replace(LABELS, ' ')
    .replace(LINE_NUMBERS, ' ')
    .replace(ASIDES, ' ')
    .replace(NEGATIONS, ' not')
    .replace(NEGATIVE_PREFIX, 'not ')
    .replace(PHRASE, (phrase) => PHRASES.get(phrase.toLowerCase().replaceAll('-', ' ')) ?? phrase)
    .replace(UNSPACED, ' $& ')
    .split('`');
  return pieces.flatMap((piece, index) => {
    const isQuoted = index % 2 === 1 && index < pieces.length - 1;
    const bareNames = new Set([...piece.matchAll(BARE_NAME)].map(({ index }) => index));
    const words = [...piece.matchAll(isQuoted ? QUOTED_TOKEN : TOKEN)];
    return words.map((word) => toToken(word[0], isQuoted || bareNames.has(word.index)));
  });
}

function toToken(text: string, isMarkedAsName: boolean): Token {
  const parts = text
    .split(NAME_BREAK)
    .filter((part) => part !== '')
    .map((part) => part.toLowerCase());
  const isName = isMarkedAsName || parts.length > 1;
  const stems = parts.filter((part) => isName || !FILLER.has(part)).map(stem);
  return { text, isName, terms: stems.map((root) => SYNONYMS.get(root) ?? root) };
}
