import { sizeOf } from '../../diff/size.ts';
import { type Base, BaseLookupError } from '../../git/base.ts';
import { attributesWithoutRange } from '../../git/base-attributes.ts';
import { type Freeze, listUntracked } from '../../git/freeze.ts';
import { keepObjects, objectsAddedBy } from '../../git/keep-objects.ts';
import { matchNamed } from '../../git/path-filter.ts';
import { takeRangeSnapshot } from '../../git/range-snapshot.ts';
import { headCommit, refuseDuringOperation } from '../../git/repository.ts';
import { takeSnapshot } from '../../git/snapshot.ts';
import { readStatus } from '../../git/worktree.ts';
import { readMemory, remember } from '../../journal/memory.ts';
import { allEnded } from '../../model/all-ended.ts';
import { openUnit } from '../../model/build-state.ts';
import { type Mode, NOTHING_SET_ASIDE, type SetAside, type Snapshot } from '../../model/change.ts';
import { LappingError } from '../../model/error.ts';
import type { Size } from '../../model/size.ts';
import { fixedPaths, type RunState } from '../../model/state.ts';
import { listSome, unique } from '../../model/text.ts';
import { withOwnWorkAside } from '../build/own-work.ts';
import { reckonWithOwner } from '../build/owners-edits.ts';
import { findHandEdits, judgeAgain, pinnedBase, withEdits, withUserEdits } from '../change/carry-over.ts';
import { chooseBase } from '../change/choose-base.ts';
import { describeChange } from '../change/describe-change.ts';
import { describeTakenFromBase, resolveCommits } from '../change/others-work.ts';
import { findNewlyPrivate } from '../change/private-renames.ts';
import { Halted, type Run } from '../run.ts';

/** Records the change set: at the start of a run, and again on every resume. */
export async function freezeStep(run: Run): Promise<void> {
  const { preset, selection, build, notes = [] } = run.state.plan;
  for (const note of notes) run.note(note);
  if (preset !== 'review') refuseDuringOperation(run.repository);
  // A review commits nothing, so its range may end anywhere.
  const range = preset === 'review' ? selection.range : undefined;
  const look = (aside: SetAside): ReturnType<typeof takeSnapshot> =>
    range === undefined
      ? takeSnapshot(run.store, run.filter(aside), run.state.frozen?.snapshot)
      : takeRangeSnapshot(run.store, run.history, run.filter(aside), range, {
          name: selection.pullRequest?.name,
          earlier: run.state.frozen?.snapshot,
        });
  const earlier = run.state.frozen;
  let setAside = await settleUntracked(run, await withOwnWorkAside(run, earlier?.setAside ?? NOTHING_SET_ASIDE));
  // A first look lists nothing that is ignored, so it need not wait for that list.
  let [status, { snapshot, frozen }] = await allEnded([readStatus(run.repository), look(setAside)]);
  if (!earlier) setAside = { ...setAside, ignored: status.ignored };
  const base = earlier ? await pinnedBase(run, earlier, snapshot) : await firstBase(run, snapshot, frozen);

  if (range !== undefined) setAside = { ...setAside, attributes: await chooseAttributes(run, base, snapshot) };
  const renamed = await findNewlyPrivate(run, base.commit, snapshot, setAside);
  const privatePaths = frozen.setAside.flatMap(({ path, reason }) => (reason === 'private' ? path : []));
  setAside = { ...setAside, private: unique([...setAside.private, ...privatePaths, ...renamed]) };
  if (renamed.length > 0) ({ snapshot, frozen } = await look(setAside));
  run.absentPaths = new Set(frozen.listing.absent);

  const tree = earlier ? await withUserEdits(run, earlier, snapshot) : snapshot.tree;
  const isEdited = earlier !== undefined && tree !== earlier.tree;
  const handEdits = await findHandEdits(run, tree);
  const unfixedTree = !earlier
    ? tree
    : handEdits
      ? earlier.unfixedTree
      : await withEdits(run, earlier.unfixedTree, earlier.tree, tree);
  const mode = chooseMode(run.state, tree, snapshot, isEdited && !handEdits);
  const change = await describeChange(run, {
    base,
    mode,
    tree,
    snapshot,
    frozen,
    setAside,
    dirtySubmodules: range === undefined && !build ? status.dirtySubmodules : [],
  });

  if (isEdited && change.isEmpty && !build) {
    throw new Halted({
      kind: 'changed',
      message: 'The change that this run is about is no longer in the repository. It may be stashed.',
      suggestion: 'Bring it back and run `lapping resume`, or start a new run with `lapping`.',
    });
  }

  // The fixes are no part of the user's change, and must not widen what the gate allows.
  const fixedOnly = new Set(fixedPaths(run.state).filter((path) => !earlier?.change.paths.includes(path)));
  if (!build)
    change.paths = earlier && handEdits ? earlier.change.paths : change.paths.filter((path) => !fixedOnly.has(path));
  const measure = async (version: string): Promise<Size> =>
    sizeOf((await run.reviewable(base.commit, version, setAside)).files);
  const sizes = { after: await measure(tree), before: await measure(unfixedTree) };
  const judged = isEdited && !build ? await judgeAgain(run, tree) : [];
  const inBuild = build && (await reckonWithOwner(run, tree));
  const added = await Promise.all(
    unique([tree, unfixedTree, snapshot.tree]).map((version) => objectsAddedBy(run.store, snapshot.headTree, version)),
  );
  await keepObjects(run.store, added.flat());
  run.emit({
    type: 'frozen',
    change,
    snapshot,
    setAside,
    tree,
    unfixedTree,
    isEdited,
    handEdits,
    sizes,
    moves: judged.filter(({ id, isTakenBack }) => isTakenBack || !handEdits?.ids.includes(id)),
    ...inBuild,
  });
  const unchosen = frozen.unchosen.filter((path) => !Object.hasOwn(snapshot.looseFixes, path));
  if (unchosen.length > 0) run.note(`Not covered, and left uncommitted: changes to ${listSome(unchosen)}.`);
}

async function chooseAttributes(run: Run, base: Base, { head }: Snapshot): Promise<string | undefined> {
  if (base.commit === null || head === null) return undefined;
  // The base branch may since have been deleted, or have taken the commits in. The pinned fork point has not.
  const now = await resolveCommits(run.history, run.state.plan.selection).catch(() => undefined);
  const tip = now?.fork === base.commit ? now.base.commit : base.commit;
  const isPullRequest = run.state.plan.selection.pullRequest !== undefined;
  const commits = { base: { commit: tip, name: base.name }, fork: base.commit, head, isPullRequest };
  const attributes = await attributesWithoutRange(run.store, run.history, commits);
  if (attributes) run.note(describeTakenFromBase(attributes.taken, commits));
  return attributes?.tree;
}

function chooseMode(
  { frozen: earlier, commits, plan }: RunState,
  tree: string,
  { headTree }: Snapshot,
  hasOwnEdits: boolean,
): Mode {
  if (plan.build) return plan.build.planFile === undefined ? 'pre-commit' : 'post-commit';
  // Once the change is committed, a fix that the user asks for afterwards is a commit of its own.
  if (commits.length > 0 && tree === headTree) return 'post-commit';
  // A batch whose commit was refused is still a batch. After any other move, what is uncommitted is the user's.
  if (earlier && !hasOwnEdits && headTree === earlier.snapshot.headTree) return earlier.change.mode;
  return tree !== headTree || plan.selection.source !== 'everything' ? 'pre-commit' : 'post-commit';
}

/** Asks about untracked files that the user has not been asked about, and applies their earlier answers. */
async function settleUntracked(run: Run, setAside: SetAside): Promise<SetAside> {
  const { gitDir } = run.repository;
  const { selection, argumentFiles, preset, build } = run.state.plan;
  const memory = readMemory(gitDir);
  const named = [...selection.paths, ...(build?.planFile ? [build.planFile] : [])];
  // Naming a file after `--` overrides an earlier no.
  const leftOut = unique([...setAside.leftOut, ...memory.untrackedDeclined, ...argumentFiles]).filter(
    (path) => !named.includes(path),
  );
  if (!run.asker || preset === 'contract') return { ...setAside, leftOut };

  const known = new Set([...memory.untrackedTaken, ...named, ...fixedPaths(run.state), openUnit(run.state)?.record]);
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

async function firstBase(run: Run, snapshot: Snapshot, frozen: Freeze): Promise<Base> {
  const base = await chooseBase(run, snapshot).catch(async (error: unknown) => {
    // A mistyped path makes a dirty tree look clean, and is then the real cause.
    if (error instanceof BaseLookupError) await refuseUnmatchedPaths(run, snapshot.head, frozen);
    throw error;
  });
  await refuseUnmatchedPaths(run, base.commit, frozen);
  return base;
}

/** A mistyped path must not read as "no change". */
async function refuseUnmatchedPaths(run: Run, base: string | null, frozen: Freeze): Promise<void> {
  const { paths } = run.state.plan.selection;
  if (paths.length === 0) return;
  const trees = await Promise.all(
    [frozen.tree, frozen.headTree, await run.store.treeOf(base)].map((tree) => run.store.entries(tree)),
  );
  const known = [
    ...trees.flatMap((entries) => [...entries.keys()]),
    ...frozen.setAside.map(({ path }) => path),
    ...frozen.unchosen,
  ];
  const unmatched = paths.filter((path) => !known.some(matchNamed([path])));
  if (unmatched.length > 0) {
    throw new LappingError(
      `No file that git knows matches ${listSome(unmatched)}.`,
      'Check the spelling, and that it is not ignored. Paths are relative to the current folder.',
    );
  }
}
