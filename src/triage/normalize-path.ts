import { posix } from 'node:path';

const ESCAPES: Record<string, string> = { a: '\u0007', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Each takes off one thing that agents put on a name. Any of them may spoil a real name, so each is optional. */
const UNWRAPPINGS: ((path: string) => string)[] = [
  (path) => path.replace(/(#L\d+(-L?\d+)?|(:\d+(-\d+)?)+)$/, ''),
  (path) => path.replace(/^([`'])(.*)\1$/s, '$2'),
  unquote,
  (path) => (path.startsWith('file://') ? decodePercents(path.slice('file://'.length)) : path),
  (path) => path.replaceAll('\\', '/'),
  (path) => path.replace(/^[ab]\//, ''),
  (path) => path.normalize('NFC'),
  (path) => path.normalize('NFD'),
];

/**
 * Turns the ways in which agents name a file into its path in the repository.
 * `roots` are the folders that hold a version of it; the agent worked in the first.
 */
export function normalizePath(written: string, roots: readonly string[], exists: (path: string) => boolean): string {
  if (exists(written)) return written;
  const spellings = new Set([written]);
  for (const unwrap of UNWRAPPINGS) for (const spelling of [...spellings]) spellings.add(unwrap(spelling));
  return (
    [...spellings].map((spelling) => belowRoot(spelling, roots)).find(exists) ??
    belowRoot(written.replace(/^file:\/\//, '').replaceAll('\\', '/'), roots)
  );
}

function belowRoot(path: string, roots: readonly string[]): string {
  const absolute = posix.resolve(roots[0] ?? '/', path);
  const root = roots.find((folder) => absolute.startsWith(`${folder}/`));
  return root ? absolute.slice(root.length + 1) : posix.normalize(path);
}

/** A name as a diff's header quotes it. */
function unquote(path: string): string {
  const quoted = /^"(.*)"$/s.exec(path)?.[1];
  if (quoted === undefined) return path;
  const bytes = Buffer.from(quoted)
    .toString('latin1')
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString('utf8');
}

function decodePercents(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
