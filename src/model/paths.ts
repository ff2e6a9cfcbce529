import { isAbsolute, relative, sep } from 'node:path';
import picomatch from 'picomatch';

export type PathMatcher = (path: string) => boolean;

interface MatchOptions {
  /** A bare name matches at any depth, as in `.gitignore`. Without this only a bare glob does. */
  anywhere?: boolean;
  ignoreCase?: boolean;
}

/** Matches repository paths against files, folders and globs. `[id].tsx` always matches the file of that name. */
export function matchPaths(patterns: readonly string[], options: MatchOptions = {}): PathMatcher {
  const matchers = patterns.map((pattern) => matchPattern(pattern, options));
  return (path) => matchers.some((matches) => matches(path));
}

function matchPattern(written: string, { anywhere = false, ignoreCase = false }: MatchOptions): PathMatcher {
  const pattern = written.replace(/^\.?\/+/, '').replace(/\/+$/, '');
  if (pattern === '' || pattern === '.') return () => true;
  const isBare = !written.replace(/\/+$/, '').includes('/');
  const glob = isBare && (anywhere || pattern.includes('*')) ? `**/${pattern}` : pattern;
  // The `s` flag lets a glob match a name with a newline in it.
  const flags = ignoreCase ? 'is' : 's';
  // Routers name folders `(group)` and `[...slug]`. The first is never a pattern, and the second may be either.
  const plain = glob.replace(/(?<![\\@!+*?])\(([^()|]*)\)/g, '\\($1\\)');
  const spellings = new Set([plain, plain.replace(/(?<!\\)[[\]]/g, '\\$&')]);
  const matchesGlob = picomatch(
    [...spellings].flatMap((each) => [each, `${each}/**`]),
    { dot: true, nonegate: true, flags },
  );
  return (path) => isWithin(path, pattern) || matchesGlob(path);
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/** The folders above a repository path, outermost first. */
export function parentsOf(path: string): string[] {
  const parts = path.split('/');
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('/'));
}

/** An absolute path as seen from `folder`, or undefined when it lies outside. */
export function relativeInside(folder: string, path: string): string | undefined {
  const inside = relative(folder, path).split(sep).join('/');
  return inside === '..' || inside.startsWith('../') || isAbsolute(inside) ? undefined : inside;
}

/** A path or glob as typed on Windows. Beside a forward slash, or around brackets, a backslash escapes instead. */
export function withForwardSlashes(written: string): string {
  const isEscaping = written.replace(/^\.\/|\/$/g, '').includes('/') || written.includes('\\]');
  return isEscaping ? written.replace(/\\(?![[\]()*?{}])/g, '/') : written.replace(/\\+/g, '/');
}

/** The setting `private`. A file system may ignore case, so these do too. */
export function matchPrivate(globs: readonly string[]): PathMatcher {
  return matchPaths(globs, { anywhere: true, ignoreCase: true });
}

/** Folders of this machine, each with what stands for it. */
export type LocalFolders = readonly (readonly [path: string, name: string])[];
