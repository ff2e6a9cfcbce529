import { headCommit } from '../../git/repository.ts';
import { listWorktree } from '../../git/worktree.ts';
import { isBetweenUnits, openUnit } from '../../model/build-state.ts';
import type { SetAside } from '../../model/change.ts';
import { unique } from '../../model/text.ts';
import type { Run } from '../run.ts';

/** A build starts from HEAD. What the owner has uncommitted then stays theirs: no agent sees it, and no commit takes it. */
export async function withOwnWorkAside(run: Run, setAside: SetAside): Promise<SetAside> {
  const { store, state } = run;
  if (!state.plan.build || !isBetweenUnits(state)) return setAside;
  const headTree = await store.treeOf(await headCommit(run.repository));
  const { dirty, staged, nestedRepositories } = await store.withIndex('user', (git) => listWorktree(git, headTree));
  const ours = [state.plan.build.planFile, openUnit(state)?.record];
  const paths = unique([...[...dirty, ...staged].map(({ path }) => path), ...nestedRepositories]);
  return { ...setAside, ownWork: paths.filter((path) => !ours.includes(path)) };
}
