import type { Base } from '../../git/base.ts';
import { type Freeze, listUntracked } from '../../git/freeze.ts';
import { headCommit, refuseDuringOperation } from '../../git/repository.ts';
import { takeSnapshot } from '../../git/snapshot.ts';
import { applying } from '../../git/tree-store.ts';
import { readStatus } from '../../git/worktree.ts';
import { readMemory, remember } from '../../journal/memory.ts';
import type { Mode, SetAside, Snapshot } from '../../model/change.ts';
import { LappingError } from '../../model/error.ts';
import type { Move } from '../../model/finding.ts';
import { matchPaths } from '../../model/paths.ts';
import { type Frozen, findingsThatAre } from '../../model/state.ts';
import { listSome, unique } from '../../model/text.ts';
import { chooseBase } from '../choose-base.ts';
import { describeChange } from '../describe-change.ts';
import type { Run } from '../run.ts';

/** Records the change set: at the start of a run, and again on every resume. */
export async function freezeStep(run: Run): Promise<void> {
  refuseDuringOperation(run.repository);
  const earlier = run.state.frozen;
  const status = await readStatus(run.repository);
  let setAside = await settleUntracked(run, earlier?.setAside ?? { ignored: status.ignored, private: [], leftOut: [] });
  let { snapshot, frozen } = await takeSnapshot(run.store, run.filter(setAside));
  const base = earlier ? await pinnedBase(run, earlier, snapshot) : await chooseBase(run, snapshot);

  const renamed = await renamedInCommits(run, base, snapshot, setAside);
  const privatePaths = frozen.setAside.flatMap(({ path, reason }) => (reason === 'private' ? path : []));
  setAside = { ...setAside, private: unique([...setAside.private, ...privatePaths, ...renamed]) };
  if (renamed.length > 0) ({ snapshot, frozen } = await takeSnapshot(run.store, run.filter(setAside)));
  run.absentPaths = new Set(frozen.listing.absent);

  const tree = earlier ? await withEdits(run, earlier.tree, earlier.snapshot.tree, snapshot.tree) : snapshot.tree;
  const unfixedTree = earlier ? await withEdits(run, earlier.unfixedTree, earlier.tree, tree) : tree;
  const isEdited = earlier !== undefined && tree !== earlier.tree;
  const isPreCommit = tree !== snapshot.headTree || run.state.plan.selection.source !== 'everything';
  const mode: Mode = earlier && !isEdited ? earlier.change.mode : isPreCommit ? 'pre-commit' : 'post-commit';
  const change = await describeChange(run, {
    base,
    mode,
    tree,
    snapshot,
    frozen,
    setAside,
    dirtySubmodules: status.dirtySubmodules,
  });
  if (!earlier) await refuseUnmatchedPaths(run, base, frozen);

  // The fixes are no part of the user's change, and must not widen what the gate allows.
  const fixedOnly = new Set(
    run.state.fixes.flatMap(({ paths }) => paths).filter((path) => !earlier?.change.paths.includes(path)),
  );
  change.paths = change.paths.filter((path) => !fixedOnly.has(path));
  run.emit({
    type: 'frozen',
    change,
    snapshot,
    setAside,
    tree,
    unfixedTree,
    isEdited,
    moves: isEdited ? judgeAgain(run) : [],
  });
  if (frozen.unchosen.length > 0)
    run.note(`Not covered, and left uncommitted: changes to ${listSome(frozen.unchosen)}.`);
}

/** Asks about untracked files that the user has not been asked about, and applies their earlier answers. */
async function settleUntracked(run: Run, setAside: SetAside): Promise<SetAside> {
  const { gitDir } = run.repository;
  const { selection, argumentFiles, preset } = run.state.plan;
  const memory = readMemory(gitDir);
  // Naming a file after `--` overrides an earlier no.
  const leftOut = unique([...setAside.leftOut, ...memory.untrackedDeclined, ...argumentFiles]).filter(
    (path) => !selection.paths.includes(path),
  );
  if (!run.asker || preset === 'contract') return { ...setAside, leftOut };

  const known = new Set([
    ...memory.untrackedTaken,
    ...selection.paths,
    ...run.state.fixes.flatMap(({ paths }) => paths),
  ]);
  const untracked = await listUntracked(
    run.store,
    await headCommit(run.repository),
    run.filter({ ...setAside, leftOut }),
  );
  const unasked = untracked.filter((path) => !known.has(path));
  if (unasked.length === 0) return { ...setAside, leftOut };
  const taken = new Set(await run.asker.untracked(unasked));
  const declined = unasked.filter((path) => !taken.has(path));
  remember(gitDir, 'untrackedTaken', [...taken]);
  remember(gitDir, 'untrackedDeclined', declined);
  return { ...setAside, leftOut: [...leftOut, ...declined] };
}

async function pinnedBase(run: Run, { change, snapshot: before }: Frozen, { head, branch }: Snapshot): Promise<Base> {
  if (branch !== before.branch) {
    throw new LappingError(
      `This run was on ${before.branch ?? 'a detached HEAD'}, and ${branch ?? 'a detached HEAD'} is checked out now.`,
      'Switch back and run `lapping resume`, or start a new run with `lapping`.',
    );
  }
  if (change.base !== null && (head === null || !(await run.history.isAncestor(change.base, head)))) {
    throw new LappingError(
      "The branch no longer holds this run's base: its history was rewritten.",
      'Start a new run with `lapping`.',
    );
  }
  return { commit: change.base, name: change.baseName };
}

/** A file that the range's commits renamed from a private path is still private. */
async function renamedInCommits(run: Run, base: Base, { headTree }: Snapshot, setAside: SetAside): Promise<string[]> {
  if (run.state.plan.private.length === 0) return [];
  const { isPrivate } = run.filter(setAside);
  const changes = await run.store.changes(await run.store.treeOf(base.commit), headTree, { renames: true });
  return changes.flatMap(({ path, oldPath }) =>
    oldPath !== undefined && isPrivate(oldPath) && !isPrivate(path) ? path : [],
  );
}

/** `tree` with what the user did between two trees. Where that clashes, the user's version wins. */
async function withEdits(run: Run, tree: string, from: string, to: string): Promise<string> {
  if (from === to) return tree;
  const replayed = await run.store.replay(from, to, tree);
  const clashing = (await run.store.changes(from, to)).filter(({ path }) => replayed.conflicts.includes(path));
  return run.store.edit(replayed.tree, applying(clashing));
}

/** The user's edit may have mended what was open, so the verifier looks again. */
function judgeAgain(run: Run): Move[] {
  return findingsThatAre(run.state, 'open')
    .filter(({ rule }) => !rule)
    .map(({ id }) => ({ id, standing: { status: 'new', reason: 'the code was edited since it was verified' } }));
}

/** A mistyped path must not read as "no change". */
async function refuseUnmatchedPaths(run: Run, base: Base, frozen: Freeze): Promise<void> {
  const { paths } = run.state.plan.selection;
  if (paths.length === 0) return;
  const trees = await Promise.all(
    [frozen.tree, frozen.headTree, await run.store.treeOf(base.commit)].map((tree) => run.store.entries(tree)),
  );
  const known = [
    ...trees.flatMap((entries) => [...entries.keys()]),
    ...frozen.setAside.map(({ path }) => path),
    ...frozen.unchosen,
  ];
  const unmatched = paths.filter((path) => !known.some(matchPaths([`/${path}`])));
  if (unmatched.length > 0) {
    throw new LappingError(
      `No file that git knows matches ${listSome(unmatched)}.`,
      'Check the spelling, and that it is not ignored. Paths are relative to the current folder.',
    );
  }
}
