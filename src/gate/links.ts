import { FILE_MODES, type TreeEntry } from '../model/change.ts';
import { isWithin } from '../model/paths.ts';

/**
 * The repository path that a symbolic link points at. Undefined unless that is a file or folder of the tree, reached
 * without leaving the tree or passing through another link.
 */
export function resolveLink(link: string, target: string, entries: ReadonlyMap<string, TreeEntry>): string | undefined {
  if (target.startsWith('/')) return undefined;
  const parts = link.split('/').slice(0, -1);
  for (const part of target.split('/').filter((name) => name !== '' && name !== '.')) {
    if (part !== '..') parts.push(part);
    else if (parts.pop() === undefined) return undefined;
    const here = parts.join('/');
    const isHeld = here === '' || entries.has(here) || [...entries.keys()].some((path) => isWithin(path, here));
    if (!isHeld || entries.get(here)?.mode === FILE_MODES.symlink) return undefined;
  }
  return parts.join('/') || undefined;
}
