import { randomLiterals } from './random-literals.ts';
import { assignedLiterals } from './secret-literals.ts';
import { KEY_SHAPES, LOOKUP, looksRandom, SECRET_NAME } from './secret-shapes.ts';
import { locateWithSecretlint } from './secretlint.ts';

export interface Span {
  start: number;
  end: number;
}

/** Stands between texts that are searched as one. No match reaches across it. */
export const TEXT_BREAK = '\0\n';

// Where a text was shortened, only the start of a secret is left.
const CUT = '(?=…|\\0|$)';
const KEY_START =
  /(?:gh[pousr]_|github_pat_|glpat-|xox[abpor]-|xapp-|npm_|sk-|[sr]k_live_|A[KS]IA|AIza|shp[a-z]{2}_|lin_api_)[\w-]+/;
const CUT_KEY = new RegExp(`(?<![\\w-])(?:${KEY_START.source}|(?:SG\\.|eyJ)[\\w.-]{1,600}\\w)${CUT}`, 'g');

const WEB_TOKEN = /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/;
const SHAPES = [...KEY_SHAPES.map(([, shape]) => shape), WEB_TOKEN].map(({ source }) => new RegExp(source, 'g'));

const ASSIGNS = ' {0,40}(?:: {0,9}\\w{1,40} {0,9})?(?::?=|=>|:) {0,40}';
// Each ends its first group where the value ends. A model also writes: the password is "...".
const QUOTED = new RegExp(
  `${SECRET_NAME}\`?(?:${ASSIGNS}| (?:is |to |of )?)["'\`]([^"'\`\\s\\0…]{12,200})(?:(?= ?["'\`])|${CUT})`,
  'gid',
);
const UNQUOTED = new RegExp(
  `(?:${SECRET_NAME} ?[=:] {0,40}|--[\\w-]{0,20}${SECRET_NAME} |\\b(?:Bearer|Authorization: (?:Basic|token)) )([\\w+/=@!-]{12,600})(?![\\w+/=@!(-]|\\.\\w)`,
  'gid',
);
const URL_PASSWORD = new RegExp(`://[^\\s:/@"'\`\\0]{0,256}:([^\\s/@"'\`[\\]\\0…]{1,256})(?:@|${CUT})`, 'gd');

const KEY_MARKER = /-----(BEGIN|END) ?(?:[A-Z]+ ){0,3}PRIVATE KEY/g;
const KEY_LINE = /[A-Za-z0-9/][A-Za-z0-9+/]{38,}={0,2}/g;
const LAST_KEY_LINE = new RegExp(
  `[\\s"'\`+,-]{1,40}([A-Za-z0-9/][A-Za-z0-9+/]{0,39}={0,2})(?:(?=[\\s"'\`+,-]{0,40}-----END)|${CUT})`,
  'yd',
);
const LONE_LAST_KEY_LINE = /^[ +-]?([A-Za-z0-9+/]{4,40}={0,2})\r?\n[ +-]?-----END [A-Z ]{0,20}PRIVATE KEY/dgm;
const LONGEST_KEY = 10_000;

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const CLUTTER = /\u001b\[[\d;]{0,20}m|\\[nrt]|secretlint-disable/g;

/**
 * Where the likely secrets in a text lie. It takes more for a secret than the scan of added lines does, since
 * a mistake costs a word here and a run there. In what `mayBeCode`, `token = other2Name` assigns a variable.
 */
export async function findSecretSpans(original: string, { mayBeCode = true } = {}): Promise<Span[]> {
  // Colours and escapes hide where a word starts. What replaces them is as long, so that positions hold.
  const text = original
    .replace(CLUTTER, (clutter) => ' '.repeat(clutter.length))
    .replace(/(?<=\w)\\(["'])/g, '$1 ')
    .replace(/\\(["'])/g, ' $1');
  const isVariable = (value: string, start: number): boolean =>
    mayBeCode && text[start - 1] === ' ' && value.split('.').every(isIdentifier);
  return [
    ...SHAPES.flatMap((shape) => matches(text, shape)),
    ...matches(text, CUT_KEY, looksRandom),
    ...matches(text, QUOTED, looksRandom),
    ...matches(text, UNQUOTED, (value, start) => looksRandom(value) && !isVariable(value, start)),
    ...randomLiterals(text, { isProgram: false }).filter(
      ({ start, end }) => !isVariable(text.slice(start, end), start),
    ),
    ...assignedLiterals(text)
      .filter(({ value, start, isQuoted }) => isQuoted || !(isVariable(value, start) && text[start - 2] === '='))
      .map(({ value, start }) => ({ start, end: start + value.length })),
    ...matches(text, URL_PASSWORD, (value, start) =>
      isUrlPassword(value, text.substring(start + value.length, start + value.length + 8)),
    ),
    ...privateKeyLines(text),
    ...matches(text, LONE_LAST_KEY_LINE),
    ...(await locateWithSecretlint(text)),
  ];
}

function spanOf(match: RegExpExecArray): Span {
  const [start, end] = match.indices?.[1] ?? [match.index, match.index + match[0].length];
  return { start, end };
}

function matches(text: string, pattern: RegExp, isSecret = (_value: string, _start: number): boolean => true): Span[] {
  return Array.from(text.matchAll(pattern), spanOf).filter(({ start, end }) => isSecret(text.slice(start, end), start));
}

/** Mostly words, as in `getToken2FromDb`. */
function isIdentifier(value: string): boolean {
  const inWords = (value.match(/[A-Z]?[a-z]{2,}|[A-Z]{3,}|_/g) ?? []).join('').length;
  return /^[A-Za-z_]\w*$/.test(value) && inWords >= 0.7 * value.length;
}

/** Without the `@` after it, it could as well be a port or an image's tag. So could one before a digest. */
function isUrlPassword(value: string, following: string): boolean {
  if (LOOKUP.test(value) || following === '@sha256:') return false;
  const isWord = /^[a-z]{4,12}[.,;)]?$/.test(value) && !following.startsWith('…');
  return following.startsWith('@') || (/^\d*[A-Za-z]/.test(value) && !isWord);
}

/** Line by line, since a key may be quoted, part of a diff, or cut off from one of its two markers. */
function privateKeyLines(text: string): Span[] {
  const reaches = Array.from(text.matchAll(KEY_MARKER), ({ 1: side, index }) =>
    side === 'BEGIN' ? index : index - LONGEST_KEY,
  ).sort((first, second) => first - second);
  if (reaches.length === 0) return [];
  let current = 0;
  const isNearMarker = (start: number): boolean => {
    while ((reaches[current] ?? start) + LONGEST_KEY < start) current++;
    return (reaches[current] ?? Number.POSITIVE_INFINITY) <= start;
  };
  // A commit id has no capitals.
  return matches(text, KEY_LINE, (line, start) => /[A-Z]/.test(line) && isNearMarker(start)).flatMap((line) => {
    LAST_KEY_LINE.lastIndex = line.end;
    const last = LAST_KEY_LINE.exec(text);
    return last ? [line, spanOf(last)] : line;
  });
}
