import { posix } from 'node:path';

export const NO_FILE = '/dev/null';

const QUOTED = /^"((?:[^"\\]|\\.)*)"/;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const TIMESTAMP = / +\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\S*( [+-]\d{4})?$/;
const MAX_HEADER_CHARACTERS = 16 * 1024;

/** A name as git and diff write it: in C quotes, or bare up to a tab or a time. */
export function readName(field: string): string {
  const written = field.slice(0, MAX_HEADER_CHARACTERS);
  const quoted = QUOTED.exec(written)?.[1];
  if (quoted === undefined) return (written.split('\t', 1)[0] ?? '').trimEnd().replace(TIMESTAMP, '');
  const bytes = Buffer.from(quoted)
    .toString('latin1')
    .replace(/\\(?:([0-7]{3})|(.))/g, (_, octal: string | undefined, letter: string) =>
      octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[letter] ?? letter),
    );
  return Buffer.from(bytes, 'latin1').toString();
}

function withoutPrefix(name: string): string {
  return name.slice(name.indexOf('/') + 1);
}

/** The path that two names, side by side, both stand for. Names may hold spaces, so each separator is tried. */
export function pathInPair(pair: string, separator = ' '): string | undefined {
  if (pair.length > MAX_HEADER_CHARACTERS) return undefined;
  const parts = pair.split(separator);
  for (let at = 1; at < parts.length; at++) {
    const [old = '', now = ''] = [parts.slice(0, at), parts.slice(at)].map((side) => readName(side.join(separator)));
    if (old === now) return now;
    if (old.includes('/') && now.includes('/') && withoutPrefix(old) === withoutPrefix(now)) return withoutPrefix(now);
  }
  return undefined;
}

/** The path that the `---` and `+++` lines mean: what both end in, as with `old/src/a.js` and `new/src/a.js`. */
export function pathOfSides(old: string, now: string): string {
  if (old === NO_FILE) return now.replace(/^b\//, '');
  // What `diff` read from a pipe has no name.
  if (/^(-|\/dev\/.*|\/proc\/self\/fd\/\d+)$/.test(now)) return old.replace(/^a\//, '');
  const [before, after] = [old.split('/'), now.split('/')];
  let shared = 0;
  while (shared < after.length && before.at(-shared - 1) === after.at(-shared - 1)) shared++;
  if (shared > 0) return after.slice(-shared).join('/');
  return old.startsWith('a/') ? now.replace(/^b\//, '') : now;
}

/** Reports name files from the root, and must not point outside it. */
export function insideRoot(path: string): string {
  return posix.normalize(`/${path}`).slice(1);
}
