import { headCommit } from '../../git/repository.ts';
import { listWorktree } from '../../git/worktree.ts';
import { isFromPlan, openUnit } from '../../model/build-state.ts';
import type { SetAside } from '../../model/change.ts';
import { isCredentialPath } from '../../model/path-kinds.ts';
import { listSome, unique } from '../../model/text.ts';
import type { Unit } from '../../model/unit.ts';
import { Halted, type Run } from '../run.ts';
import { findReturned, sampleOwnLines } from './own-lines.ts';

const PROSE = /\.(md|markdown|rst|adoc|log)$|(^|\/)(notes?|todo|plan|scratch)\.txt$/i;

/** There is work that the owner could be mending, so what they edit now joins it. */
function isOpenToEdits(unit: Unit | undefined): boolean {
  if (!unit || unit.record !== undefined || unit.rounds.at(-1)?.sequel === 'abandon') return false;
  return unit.rounds.some(({ hasEdits, wasRuled }) => hasEdits || wasRuled);
}

/** An edit to the plan is the builder's to read, except while a ruling stands that it would undo. It then goes in with the record. */
function takesPlan(unit: Unit | undefined): boolean {
  const { sequel = 'continue' } = unit?.rounds.at(-1) ?? {};
  return !unit || unit.record !== undefined || (sequel === 'continue' && !unit.outcome);
}

/** A build starts from HEAD. What the owner has uncommitted then stays theirs: no agent sees it, and no commit takes it. */
export async function withOwnWorkAside(run: Run, setAside: SetAside): Promise<SetAside> {
  const { store, state } = run;
  const { build } = state.plan;
  if (!build) return setAside;
  const headTree = await store.treeOf(await headCommit(run.repository));
  const listing = await store.withIndex('user', (git) => listWorktree(git, headTree));
  const unit = openUnit(state);
  const { tree = headTree, snapshot, change } = state.frozen ?? {};
  const before = new Set(setAside.ownWork);
  const samples = new Map(Object.entries(setAside.ownLines ?? {}));
  const dirty = new Set(
    [...listing.dirty, ...listing.staged].map(({ path }) => path).concat(listing.nestedRepositories),
  );
  const gone = [...before].filter((path) => !dirty.has(path));
  const stashedWork = unique([...(setAside.stashedWork ?? []), ...gone]);
  const built = new Set(change?.paths);
  const uncommitted = (await store.changedPaths(snapshot?.headTree ?? headTree, tree)).filter(
    (path) => !before.has(path),
  );
  const contested = stashedWork.filter((path) => built.has(path) && dirty.has(path) && !before.has(path));
  const returned = await findReturned(run, tree, contested, samples);
  if (unit?.rounds.at(-1)?.sequel !== 'abandon') refuseMixed(returned.filter((path) => uncommitted.includes(path)));

  const ours = new Set([takesPlan(unit) ? build.planFile : undefined, unit?.record, ...uncommitted]);
  const own = new Set([...before, ...returned, ...stashedWork.filter((path) => !built.has(path)), build.planFile]);
  // Where some of it has gone, a new file may be that work under another name.
  const mayHaveMoved =
    gone.length > 0 || listing.dirty.some(({ path, stats }) => !stats && before.has(path) && samples.has(path));
  const known = await store.entries(tree);
  const isOwn = (path: string): boolean => !isOpenToEdits(unit) || own.has(path) || (mayHaveMoved && !known.has(path));
  const ownWork = [...dirty].filter((path) => !ours.has(path) && isOwn(path));
  const { isPrivate } = run.filter(setAside);
  const sampled = await sampleOwnLines(
    run,
    tree,
    ownWork.filter((path) => !isPrivate(path) && !isCredentialPath(path)),
  );
  const kept = [...samples].filter(([path]) => stashedWork.includes(path));
  return { ...setAside, ownWork, stashedWork, ownLines: { ...Object.fromEntries(kept), ...sampled } };
}

function refuseMixed(paths: readonly string[]): void {
  if (paths.length === 0) return;
  throw new Halted({
    kind: 'changed',
    message: `Your own work is back in ${listSome(paths)}, among the builder's, and would be reviewed and committed with it.`,
    suggestion:
      "Take your lines out until the build has ended, then run `lapping resume`. `lapping undo` takes the builder's out instead.",
  });
}

/** The owner's uncommitted files that could decide a check: all but prose, credentials and lapping's settings. */
export function findOwnCode({ state, frozen }: Run): string[] {
  const isInert = (path: string): boolean =>
    PROSE.test(path) || isCredentialPath(path) || state.plan.steeringFiles.includes(path);
  return (frozen.setAside.ownWork ?? []).filter((path) => frozen.change.paths.includes(path) || !isInert(path));
}

/** A plan's checks are about its commit, so they run in the owner's tree only while that holds no other code. */
export function needsFreshCopy(run: Run): boolean {
  return run.state.plan.build?.setup !== undefined || (isFromPlan(run.state) && findOwnCode(run).length > 0);
}
