import { mkdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { errorCode } from '../model/error.ts';
import { type Git, nulTerminated } from './run-git.ts';

const MAX_SHARES = 8;

/**
 * Fills an empty folder with a tree's `paths`, one git process for each core. That takes a third less time than git's
 * own parallel checkout, but leaves the index without the files' times. False when any of it failed.
 */
export async function fillInShares(git: Git, folder: string, tree: string, paths: readonly string[]): Promise<boolean> {
  // It is git that judges the paths, so no folder is made before it has accepted the tree.
  await git.bytes(['read-tree', '--no-recurse-submodules', tree]);
  const size = Math.ceil(paths.length / Math.min(availableParallelism(), MAX_SHARES));
  const shares = Array.from({ length: Math.ceil(paths.length / size) }, (_, index) =>
    paths.slice(index * size, (index + 1) * size),
  );
  try {
    // Two processes that make the same folder at once fail, and only those at the borders are shared.
    for (const [first = ''] of shares) mkdirSync(join(folder, first, '..'), { recursive: true });
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return false;
  }
  const results = await Promise.all(
    shares.map((share) =>
      git.attempt(['-c', 'checkout.workers=1', 'checkout-index', '-z', '--stdin'], { input: nulTerminated(share) }),
    ),
  );
  return results.every(({ exitCode }) => exitCode === 0);
}
