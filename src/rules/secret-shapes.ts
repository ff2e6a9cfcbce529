// Keys that secretlint's preset passes over, or knows in one length only.
export const KEY_SHAPES: [string, RegExp][] = [
  ['an AWS access key', /\b(?:AKIA|ASIA)(?![A-Z0-9]*EXAMPLE)[A-Z0-9]{16}\b/],
  ['a Stripe key', /\b[sr]k_live_[A-Za-z0-9]{20,}/],
  ['a Google API key', /\bAIza[\w-]{35}(?![\w-])/],
  ["a model provider's key", /\bsk-(?:(?:proj|ant|or|svcacct)-[\w-]{32,}|[A-Za-z0-9]{32,})/],
];

export const SECRET_NAME = /(?:passw(?:or)?d|secret|api[_-]?key|(?:access|secret|private)[_-]?key|token)(?:_base)?["']?/
  .source;

export const MADE_UP = /example|sample|dummy|fake|mock|change.?me|placeholder|redacted|your|xxxx|\*\*\*/i;
export const LOOKUP = /[<>{}]|^[$%]|\$\(|^\w+:\/\/|^\.{0,2}\//;

export function looksRandom(value: string): boolean {
  const isMixed = /\d/.test(value) && /[a-z]/i.test(value) && new Set(value).size >= 8;
  return isMixed && !MADE_UP.test(value) && !LOOKUP.test(value) && !isMadeOfWords(value);
}

const ADDRESS = /:\/\/([^\s:/@]{0,256}):([^\s/@]{1,256})@(\[::1\]|[\w.-]{0,256})/g;
const STOCK_PASSWORD =
  /^(?:my|db|root|user|secret)?[_-]?(?:pass(?:w(?:or)?d)?|pwd?|secret|postgres|root|admin|guest|test|foo|bar)$/i;
// A name without a dot is a container's or the machine's own.
const STOCK_HOST =
  /^[\w-]+$|^(?:127\.|0\.0\.0\.0|\[::1\])|(?:^|\.)example\.\w+$|\.(?:test|example|invalid|localhost)$/i;

/** Whether every address on a line has a password for show, as in `postgres://app:app@localhost`. */
export function hasOnlyStockAddresses(line: string): boolean {
  const addresses = [...line.matchAll(ADDRESS)];
  const isStock = ([, user, password = '', host = '']: RegExpExecArray): boolean =>
    password === user ||
    STOCK_PASSWORD.test(password.replace(/\]$/, '')) ||
    MADE_UP.test(password) ||
    LOOKUP.test(password) ||
    (STOCK_HOST.test(host) && !/\d|[a-z][A-Z]/.test(password.replace(/%[\dA-F]{2}/gi, '')));
  return addresses.length > 0 && addresses.every(isStock);
}

/** Such as `session-token-v2`, `AUTH_TOKEN_2` or `Base64EncodedValue`. */
function isMadeOfWords(value: string): boolean {
  const words = value.split(/[._/-]|(?<=[a-z\d])(?=[A-Z])/);
  const isWord = (word: string): boolean => /^[A-Za-z]*\d{0,4}$/.test(word);
  return words.length > 1 && words.every(isWord) && value.length / words.length >= 4;
}
