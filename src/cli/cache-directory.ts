import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Repository } from '../git/repository.ts';
import { listTracked } from '../git/worktree.ts';
import { answersFolder } from '../journal/answer-cache.ts';
import { LappingError } from '../model/error.ts';
import { relativeInside } from '../model/paths.ts';

const ELSEWHERE = 'Give --cache-dir or LAPPING_CACHE_DIR a folder of its own, best outside the repository.';

/** Where the user has moved the cache to, if they have. */
export function chosenCacheDirectory(flag: string | undefined, startDirectory: string): string | undefined {
  const chosen = flag ?? (process.env.LAPPING_CACHE_DIR || undefined);
  // No shell has expanded a value that comes from a CI file.
  return chosen && withoutLinks(resolve(startDirectory, chosen.replace(/^~(?=\/|$)/, homedir)));
}

/** The end of the path need not exist yet. */
function withoutLinks(path: string): string {
  if (!existsSync(path)) return join(withoutLinks(dirname(path)), basename(path));
  if (statSync(path).isDirectory()) return realpathSync(path);
  throw new LappingError(`The cache cannot be kept in ${path}, which is not a folder.`, ELSEWHERE);
}

/** Whoever can commit to the cache could hand in a clean review of their own change. */
export async function refuseTrackedCache(
  { root, git }: Pick<Repository, 'root' | 'git'>,
  directory: string,
): Promise<void> {
  const folder = relativeInside(root, withoutLinks(answersFolder('', directory)));
  if (folder === undefined) return;
  const path = folder.toLowerCase();
  // A path that leads to the folder is a submodule, whose files this index does not list.
  const isInvolved = (tracked: string): boolean =>
    !path || tracked.startsWith(`${path}/`) || `${path}/`.startsWith(`${tracked}/`);
  const tracked = (await listTracked(git)).find((name) => isInvolved(name.toLowerCase()));
  if (tracked !== undefined) {
    throw new LappingError(
      `The cache would be read from ${tracked}, which git tracks, so a change could forge its own review.`,
      ELSEWHERE,
    );
  }
}
