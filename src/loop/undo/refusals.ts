import { countCommitsAfter, findHolders, type Holder, isAncestor } from '../../git/holders.ts';
import type { Repository } from '../../git/repository.ts';
import { LappingError } from '../../model/error.ts';
import { abbreviate } from '../../model/short-ids.ts';
import { count } from '../../model/text.ts';

const HOLDER_WORDS: Record<Holder['kind'], string> = {
  remote: 'has been pushed to',
  tag: 'is part of the tag',
  branch: 'is also on the branch',
  worktree: 'is checked out in the worktree',
};

/** A commit can only be dropped while nothing holds it but the run's `own` branches. */
export async function refuseHeld(
  repository: Repository,
  commit: string,
  own: readonly string[],
  wayOn: string,
): Promise<void> {
  const [holder] = await findHolders(repository, commit, own);
  if (holder)
    throw new LappingError(`Commit ${abbreviate(commit)} ${HOLDER_WORDS[holder.kind]} ${holder.name}.`, wayOn);
}

export async function refuseBuiltUpon(
  repository: Repository,
  branch: string,
  commit: string,
  tip: string,
  wayOn: string,
): Promise<void> {
  if (!(await isAncestor(repository, commit, tip))) return;
  const later = await countCommitsAfter(repository, commit, tip);
  throw new LappingError(
    `Commit ${abbreviate(commit)} has been built upon: ${branch} has ${count(later, 'commit')} after it.`,
    wayOn,
  );
}

export function revertAdvice(oldestFirst: readonly string[]): string {
  return `\`${revertCommand(oldestFirst)}\` takes it back with a new commit, the change as well as the fixes; \`lapping diff\` shows the fixes alone.`;
}

export function revertCommand(oldestFirst: readonly string[]): string {
  return `git revert ${oldestFirst.toReversed().map(abbreviate).join(' ')}`;
}
