import { isSourcePath, isTestPath } from '../model/path-kinds.ts';

// Keys that secretlint's preset passes over, or knows in one length only.
export const KEY_SHAPES: [string, RegExp][] = [
  ['an AWS access key', /\b(?:AKIA|ASIA)(?![A-Z0-9]*EXAMPLE)[A-Z0-9]{16}\b/],
  ['a Stripe key', /\b[sr]k_live_[A-Za-z0-9]{20,}/],
  ['a Google API key', /\bAIza[\w-]{35}(?![\w-])/],
  ["a model provider's key", /\bsk-(?:(?:proj|ant|or|svcacct)-[\w-]{32,}|[A-Za-z0-9]{32,})/],
];

const KEY_HEADER = /-----BEGIN (?:[A-Z]+ )*PRIVATE KEY(?: BLOCK)?-----(.*)/;
const KEY_BODY = /[A-Za-z0-9+/]{40,}/;

export const SECRET_NAME = /(?:passw(?:or)?d|secret|api[_-]?key|(?:access|secret|private)[_-]?key|token)["']?/.source;
const QUOTED = new RegExp(`${SECRET_NAME}\\s*(?::\\s*\\w+\\s*)?(?::?=|=>|:)\\s*["'\`]([^"'\`\\s]{12,200})["'\`]`, 'i');
const UNQUOTED = new RegExp(`${SECRET_NAME}(?: ?= ?|: +)([\\w+/=@!-]{12,200})(?:\\s|$)`, 'i');

const MADE_UP = /example|sample|dummy|fake|mock|change.?me|placeholder|redacted|your|xxxx|\*\*\*/i;
export const LOOKUP = /[<>{}]|^[$%]|\$\(|^\w+:\/\/|^\.{0,2}\//;

/** What kind of secret a line seems to hold, in words that do not repeat it. */
export function describeSecret(path: string, line: string, nextLine: string): string | undefined {
  const afterHeader = KEY_HEADER.exec(line)?.[1];
  if (afterHeader !== undefined && KEY_BODY.test(`${afterHeader} ${nextLine}`)) return 'a private key';
  const [kind] = KEY_SHAPES.find(([, shape]) => shape.exec(line)?.some((key) => !MADE_UP.test(key))) ?? [];
  // Tests are full of made-up passwords, so there only the shapes of real keys count.
  if (kind || isTestPath(path)) return kind;
  // In a programming language an unquoted value is a variable.
  const takesUnquoted = !isSourcePath(path) || path.endsWith('.sh');
  const value = QUOTED.exec(line)?.[1] ?? (takesUnquoted ? UNQUOTED.exec(line)?.[1] : undefined);
  return value && looksRandom(value) ? 'a password or key written into the file' : undefined;
}

export function looksRandom(value: string): boolean {
  const isMixed = /\d/.test(value) && /[a-z]/i.test(value) && new Set(value).size >= 8;
  return isMixed && !MADE_UP.test(value) && !LOOKUP.test(value) && !isMadeOfWords(value);
}

/** Such as `session-token-v2`, `AUTH_TOKEN_2` or `Base64EncodedValue`. */
function isMadeOfWords(value: string): boolean {
  const words = value.split(/[._/-]|(?<=[a-z\d])(?=[A-Z])/);
  const isWord = (word: string): boolean => /^[A-Za-z]*\d{0,4}$/.test(word);
  return words.length > 1 && words.every(isWord) && value.length / words.length >= 4;
}
