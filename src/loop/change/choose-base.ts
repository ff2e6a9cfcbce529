import {
  type Base,
  BaseLookupError,
  baseFromRange,
  baseFromRef,
  findBase,
  type Position,
  skipPassed,
} from '../../git/base.ts';
import { readMemory } from '../../journal/memory.ts';
import type { Snapshot } from '../../model/change.ts';
import { LappingError } from '../../model/error.ts';
import { count } from '../../model/text.ts';
import type { Run } from '../run.ts';

/** What the change is measured from. It is pinned for the rest of the run. */
export async function chooseBase(run: Run, { head, branch, tree, headTree }: Snapshot): Promise<Base> {
  const { selection } = run.state.plan;
  const isDirty = tree !== headTree;
  if (head === null) {
    if (selection.base === undefined && selection.range === undefined)
      return { commit: null, name: 'an empty repository' };
    throw new LappingError(
      'This branch has no commit yet, so there is no range to choose.',
      'Run lapping without --base or --range.',
    );
  }
  const position: Position = { repository: run.repository, history: run.history, head, branch };
  if (selection.range !== undefined) {
    const base = await baseFromRange(position, selection.range);
    if (!isDirty) return { ...base, name: selection.pullRequest?.baseName ?? base.name };
    throw new LappingError(
      '--range needs a clean working tree, and there are uncommitted changes.',
      `Commit or stash them, or take them in with \`--base ${base.name}\`.`,
    );
  }
  if (selection.base !== undefined) return baseFromRef(position, selection.base);
  const fromHead = { commit: head, name: 'HEAD' };
  if (selection.source !== 'everything') return fromHead;

  try {
    const found = await findBase(position);
    if (!isDirty) return found;
    const base = found.isDefaultBranch
      ? fromHead
      : await skipPassed(position, found, new Set(readMemory(run.repository.gitDir).passedCommits));
    const left = (await run.history.commits(found.commit, base.commit)).length;
    const why = found.isDefaultBranch ? `ahead of ${found.name}` : 'that a run has passed already';
    if (left > 0)
      run.note(`Not covered: ${count(left, 'commit')} ${why}. \`--base ${found.name}\` takes in everything.`);
    return base;
  } catch (error) {
    if (!(error instanceof BaseLookupError)) throw error;
    if (isDirty) {
      run.note(`${error.message} So only the uncommitted changes are covered, from HEAD.`);
      return fromHead;
    }
    const answer = await run.asker?.base(error);
    if (!answer) throw error;
    return baseFromRef(position, answer);
  }
}
