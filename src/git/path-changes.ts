import type { PathChange, TreeEntry } from '../model/change.ts';

/** The new entry for each path; null removes it. */
export type TreeEdits = ReadonlyMap<string, TreeEntry | null>;

export function parseRawDiff(fields: readonly string[]): PathChange[] {
  const changes: PathChange[] = [];
  const side = (mode = '', id = ''): TreeEntry | null => (/^0+$/.test(mode) ? null : { mode, id });
  for (let index = 0; index < fields.length; ) {
    const [oldMode, newMode, oldId, newId, status] = (fields[index++] ?? '').slice(1).split(' ');
    const oldPath = status?.startsWith('R') ? fields[index++] : undefined;
    const change = { path: fields[index++] ?? '', before: side(oldMode, oldId), after: side(newMode, newId) };
    changes.push(oldPath === undefined ? change : { ...change, oldPath });
  }
  return changes;
}

export function pathsOf(changes: readonly PathChange[]): string[] {
  return changes.flatMap(({ path, oldPath }) => (oldPath === undefined ? [path] : [oldPath, path]));
}

/** Edits that take the given changes back. */
export function reverting(changes: readonly PathChange[]): Map<string, TreeEntry | null> {
  return new Map(changes.map(({ path, before }) => [path, before]));
}

/** Edits that make the given changes. */
export function applying(changes: readonly PathChange[]): Map<string, TreeEntry | null> {
  const edits = new Map<string, TreeEntry | null>();
  for (const { oldPath } of changes) if (oldPath !== undefined) edits.set(oldPath, null);
  for (const { path, after } of changes) edits.set(path, after);
  return edits;
}
