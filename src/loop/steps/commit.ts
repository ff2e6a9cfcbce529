import { randomUUID } from 'node:crypto';
import {
  awaitOrphanedCommit,
  CommitRefused,
  clearCommitFiles,
  findCommit,
  indexEditsOf,
  makeCommit,
  wasHookKilled,
} from '../../git/commit.ts';
import { keepObjects, objectsAddedBy, objectsOf } from '../../git/keep-objects.ts';
import { currentBranch, headCommit, refuseDuringOperation } from '../../git/repository.ts';
import { takeSnapshot } from '../../git/snapshot.ts';
import { editUserIndex, readIndex, refuseLockedIndex } from '../../git/user-index.ts';
import { isFromPlan, openUnit } from '../../model/build-state.ts';
import type { IndexEntry } from '../../model/change.ts';
import type { CommitIntent } from '../../model/commit.ts';
import { shortCommit } from '../../model/short-ids.ts';
import { findingsWithIds, uncommittedFindings } from '../../model/state.ts';
import { listSome, unique } from '../../model/text.ts';
import { composeFixMessage, composeWithdrawalMessage } from '../../report/commit-message.ts';
import { pendingTrailers, withTrailers } from '../../report/trailers.ts';
import { dropSavedFiles, findHookEdits, restoreAfterHooks, saveBeforeHooks } from '../around-hooks.ts';
import { buildMessage } from '../build/message.ts';
import { listFixParts } from '../fixes/fix-parts.ts';
import type { Run } from '../run.ts';
import { requireUnchanged } from './compare.ts';
import { messageContext } from './message.ts';

export function finalMessage(run: Run): string {
  return withTrailers(run.state.message ?? '', pendingTrailers(run.state));
}

async function batchMessage(run: Run, paths: string[]): Promise<string> {
  const { state } = run;
  const context = await messageContext(run, paths);
  const fixed = uncommittedFindings(state);
  const withdrawn = state.withdrawn.map(({ ids, check }) => ({ findings: findingsWithIds(state, ids), check }));
  if (fixed.length === 0 && withdrawn.length > 0) return composeWithdrawalMessage(withdrawn, context);
  return withTrailers(state.plan.message ?? composeFixMessage(fixed, context), pendingTrailers(state));
}

export async function commitStep(run: Run): Promise<void> {
  const { repository, store } = run;
  const { tree, snapshot, change } = run.frozen;
  const { build } = run.state.plan;
  const isBatch = change.mode === 'post-commit' && !build;
  if (isBatch) run.asker?.showFixes(await listFixParts(run));
  const paths = await store.changedPaths(snapshot.headTree, tree);
  const message = build ? await buildMessage(run, paths) : isBatch ? await batchMessage(run, paths) : finalMessage(run);
  const { listing } = run.lastComparison.take() ?? (await requireUnchanged(run));
  refuseDuringOperation(repository);
  refuseLockedIndex(repository);

  const attempt = randomUUID().slice(0, 8);
  const isEmpty = paths.length === 0;
  const settled = unique([...paths, ...(await uncommittedFixPaths(run))]);
  const edited = [...listing.dirty, ...listing.staged].map(({ path }) => path);
  const index = await readIndex(store, repository.indexFile, unique([...settled, ...edited]));
  await keepForUndo(run, new Map(settled.map((path) => [path, index.get(path)])));
  clearCommitFiles(run.journal.directory);
  const intent: CommitIntent = {
    parent: snapshot.head,
    tree,
    indexEntries: settled.map((path) => ({ path, id: null, ...index.get(path) })),
    beforeHooks: isEmpty ? undefined : await saveBeforeHooks(run, { listing, index }, paths, attempt),
    isEmpty: isEmpty || undefined,
    message,
    marker: `commit (lapping ${attempt})`,
  };
  run.emit({ type: 'commit-intended', intent });
  if (isEmpty) return settleWithoutCommit(run, intent);
  let commit: string;
  try {
    commit = await makeCommit(store, intent, run.journal.directory);
  } catch (error) {
    if (error instanceof CommitRefused) await abandonCommit(run, intent);
    throw error;
  }
  await recordCommit(run, intent, commit);
}

/** Once their entries are replaced, nothing in the repository refers to the blobs that the user had staged. */
async function keepForUndo(run: Run, replaced: ReadonlyMap<string, IndexEntry | undefined>): Promise<void> {
  const { snapshot, tree } = run.frozen;
  const inHead = await run.store.entries(snapshot.headTree);
  const staged = [...replaced].flatMap(([path, entry]) => (entry && entry.id !== inHead.get(path)?.id ? entry : []));
  await keepObjects(run.store, [...objectsOf(staged), ...(await objectsAddedBy(run.store, snapshot.headTree, tree))]);
}

/** A fix that puts a file back as HEAD has it is in no commit, yet the bug must not stay staged. */
async function uncommittedFixPaths(run: Run): Promise<string[]> {
  const touched = new Set(run.state.fixes.flatMap((fix) => (fix.isCommitted ? [] : fix.paths)));
  return (await run.store.changedPaths(run.frozen.unfixedTree, run.frozen.tree)).filter((path) => touched.has(path));
}

async function settleIndex(run: Run, intent: CommitIntent, committed: string, now = committed): Promise<void> {
  await editUserIndex(run.store, await indexEditsOf(run.store, intent, committed, now), run.journal.directory);
}

async function settleWithoutCommit(run: Run, intent: CommitIntent): Promise<void> {
  await settleIndex(run, intent, intent.tree);
  run.note('The fixes undo all that was uncommitted, so there is nothing to commit.');
  const { snapshot } = await takeSnapshot(run.store, run.filter());
  run.emit({ type: 'nothing-to-commit', snapshot: { ...snapshot, tree: intent.tree } });
}

/** After a crash around a commit: adopt it if it was made, so that it is never made twice. */
export async function finishCommitStep(run: Run): Promise<void> {
  const intent = run.state.commitIntent;
  if (!intent) return;
  await awaitOrphanedCommit(run.journal.directory, run.host.signal, (pid) =>
    run.note(`Waiting for the commit that the killed run began (process ${pid}), since a hook must not be cut short.`),
  );
  if (intent.isEmpty && (await isAtParent(run, intent))) return settleWithoutCommit(run, intent);
  const commit = intent.isEmpty ? undefined : await findCommit(run.store, intent);
  return commit ? recordCommit(run, intent, commit) : abandonCommit(run, intent);
}

async function isAtParent({ repository, frozen }: Run, { parent }: CommitIntent): Promise<boolean> {
  return (await headCommit(repository)) === parent && (await currentBranch(repository)) === frozen.snapshot.branch;
}

async function abandonCommit(run: Run, intent: CommitIntent): Promise<void> {
  const isRestorable = wasHookKilled(run.journal.directory) && (await isAtParent(run, intent));
  await restoreAfterHooks(run, intent, isRestorable ? [intent.tree, run.frozen.snapshot.headTree] : []);
  run.emit({ type: 'commit-abandoned' });
  tidy(run, intent);
}

async function recordCommit(run: Run, intent: CommitIntent, commit: string): Promise<void> {
  const { store } = run;
  const tree = await store.treeOf(commit);
  await keepObjects(store, await objectsAddedBy(store, intent.tree, tree));
  const hookEdits = await findHookEdits(run, intent, tree);
  const rewritten = hookEdits.unreviewed?.paths;
  const head = await headCommit(run.repository);
  const isRestorable = wasHookKilled(run.journal.directory) && head === commit;
  await restoreAfterHooks(run, intent, isRestorable ? [tree, run.frozen.snapshot.headTree] : [], rewritten);
  // After a crash the user may have moved on, and the index must agree with HEAD as it is now.
  await settleIndex(run, intent, tree, await store.treeOf(head));
  // A plan's step is reviewed as it was committed, with whatever the hooks did to it.
  const unit = openUnit(run.state);
  if (isFromPlan(run.state) && unit && !unit.outcome) hookEdits.unreviewed = undefined;
  else if (rewritten) run.note(`A commit hook changed ${listSome(rewritten)}, and that edit was committed unreviewed.`);
  const { snapshot } = await takeSnapshot(store, run.filter());
  const since = head === commit ? await store.changedPaths(tree, snapshot.tree) : [];
  if (head !== commit) run.note(`HEAD has moved on from ${shortCommit(commit)}, and no reviewer has seen where to.`);
  if (since.length > 0)
    run.note(`${listSome(since)} changed while the commit was being made. That is neither reviewed nor committed.`);
  // Whatever else happened during the commit must still show as a difference afterwards.
  const expected = { ...snapshot, branch: run.frozen.snapshot.branch, head: commit, headTree: tree, tree };
  const subject = intent.message.split('\n')[0] ?? '';
  // A build goes on, and a file that a hook or a check stamps each time must not pause it each time.
  const built = new Set([...run.frozen.change.paths, unit?.record, run.state.plan.build?.planFile]);
  const ownWork = run.state.plan.build && since.filter((path) => !built.has(path));
  run.emit({ type: 'committed', commit, subject, snapshot: expected, ownWork, ...hookEdits });
  tidy(run, intent);
}

function tidy(run: Run, intent: CommitIntent): void {
  clearCommitFiles(run.journal.directory);
  dropSavedFiles(run, intent);
}
