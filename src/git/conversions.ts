import type { Repository } from './repository.ts';
import { readAttribute } from './worktree.ts';

/** The paths whose attributes have git rewrite more than line ends, on the way in and on the way out. */
export async function findRewritten(repository: Repository, paths: readonly string[]): Promise<Set<string>> {
  const found = await Promise.all(
    ['filter', 'ident', 'working-tree-encoding'].map((name) => readAttribute(repository, name, paths)),
  );
  return new Set(found.flatMap((values) => [...values.keys()]));
}

/** The paths that a checkout may write otherwise than they are stored. Any other needs no git process to tell. */
export async function findConvertedOnCheckout(repository: Repository, paths: readonly string[]): Promise<Set<string>> {
  const [rewritten, lineEnds, settings] = await Promise.all([
    findRewritten(repository, paths),
    readAttribute(repository, 'eol', paths),
    repository.git.lineIfAny(['config', '--get-regexp', '^core[.](autocrlf|eol)$']),
  ]);
  const mayUseCrlf = (settings?.split('\n') ?? []).some((setting) => !/ (false|input|lf|native)$/i.test(setting));
  return new Set(paths.filter((path) => mayUseCrlf || rewritten.has(path) || lineEnds.get(path) === 'crlf'));
}
