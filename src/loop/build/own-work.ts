import { headCommit } from '../../git/repository.ts';
import { listWorktree } from '../../git/worktree.ts';
import { isFromPlan, openUnit } from '../../model/build-state.ts';
import type { SetAside } from '../../model/change.ts';
import { isCompanionPath, isSourcePath, isTestPath } from '../../model/path-kinds.ts';
import { unique } from '../../model/text.ts';
import type { Unit } from '../../model/unit.ts';
import type { Run } from '../run.ts';

/** There is work that the owner could be mending, so what they edit now joins it. */
function isOpenToEdits(unit: Unit | undefined): boolean {
  if (!unit || unit.record !== undefined || unit.rounds.at(-1)?.sequel === 'abandon') return false;
  return unit.rounds.some(({ hasEdits, wasRuled }) => hasEdits || wasRuled);
}

/** A build starts from HEAD. What the owner has uncommitted then stays theirs: no agent sees it, and no commit takes it. */
export async function withOwnWorkAside(run: Run, setAside: SetAside): Promise<SetAside> {
  const { store, state } = run;
  if (!state.plan.build) return setAside;
  const headTree = await store.treeOf(await headCommit(run.repository));
  const listing = await store.withIndex('user', (git) => listWorktree(git, headTree));
  const unit = openUnit(state);
  const { ownWork: before = [], stashedWork = [] } = setAside;
  const { tree = headTree, snapshot, change } = state.frozen ?? {};
  const uncommitted = await store.changedPaths(snapshot?.headTree ?? headTree, tree);
  const ours = new Set([
    state.plan.build.planFile,
    unit?.record,
    ...uncommitted.filter((path) => !before.includes(path)),
  ]);
  const dirty = new Set(
    [...listing.dirty, ...listing.staged].map(({ path }) => path).concat(listing.nestedRepositories),
  );
  const gone = before.filter((path) => !dirty.has(path));
  const stashed = unique([...stashedWork, ...gone]);
  const others = [...dirty].filter((path) => !ours.has(path));
  if (!isOpenToEdits(unit)) return { ...setAside, ownWork: others, stashedWork: stashed };

  // Where some of it has gone, a new file may be that work under another name.
  const mayHaveMoved = gone.length > 0 || listing.dirty.some(({ path, stats }) => !stats && before.includes(path));
  const known = await store.entries(tree);
  const own = new Set([...before, ...stashed.filter((path) => !change?.paths.includes(path))]);
  const ownWork = others.filter((path) => own.has(path) || (mayHaveMoved && !known.has(path)));
  return { ...setAside, ownWork, stashedWork: stashed };
}

/** The owner's uncommitted files that could decide a check. */
export async function findOwnCode({ store, state, frozen }: Run): Promise<string[]> {
  const tracked = await store.entries(frozen.tree);
  return (frozen.setAside.ownWork ?? []).filter(
    (path) =>
      !state.plan.steeringFiles.includes(path) &&
      (frozen.change.paths.includes(path) ||
        (!isCompanionPath(path) && (tracked.has(path) || isSourcePath(path) || isTestPath(path)))),
  );
}

/** A plan's checks are about its commit, so they run in the owner's tree only while that holds no other code. */
export async function needsFreshCopy(run: Run): Promise<boolean> {
  return run.state.plan.build?.setup !== undefined || (isFromPlan(run.state) && (await findOwnCode(run)).length > 0);
}
