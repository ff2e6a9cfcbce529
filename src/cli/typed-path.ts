import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { relativeInside } from '../model/paths.ts';

/**
 * An absolute path as git would spell it, if it leads into the repository. On macOS /tmp and /var are links, and a
 * folder can be typed in any case. Links inside the repository keep their own names.
 */
export function spelledFrom(root: string, path: string): string {
  const isInside = (each: string): boolean => relativeInside(root, each) !== undefined;
  if (isInside(path) || dirname(path) === path) return path;
  const belowParent = join(spelledFrom(root, dirname(path)), basename(path));
  if (isInside(belowParent)) return belowParent;
  const real = realFolder(path);
  return real !== undefined && isInside(real) ? real : path;
}

function realFolder(path: string): string | undefined {
  try {
    return statSync(path).isDirectory() ? realpathSync.native(path) : undefined;
  } catch {
    // Whatever reads the path next says what is wrong with it.
    return undefined;
  }
}
