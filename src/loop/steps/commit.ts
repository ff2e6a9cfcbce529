import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  CommitRefused,
  findCommit,
  makeCommit,
  readIndexEntries,
  refuseLockedIndex,
  saveDirtyFiles,
  settleIndex,
} from '../../git/commit.ts';
import { refuseDuringOperation } from '../../git/repository.ts';
import { takeSnapshot } from '../../git/snapshot.ts';
import type { CommitIntent } from '../../model/event.ts';
import { findingsWithIds, uncommittedFindings } from '../../model/state.ts';
import { listSome, unique } from '../../model/text.ts';
import { lstatIfPresent, writePrivateFile } from '../../process/files.ts';
import { composeFixMessage, composeWithdrawalMessage } from '../../report/commit-message.ts';
import { pendingTrailers, withTrailers } from '../../report/trailers.ts';
import { listFixParts } from '../fix-parts.ts';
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
  const isBatch = change.mode === 'post-commit';
  if (isBatch) run.asker?.showFixes(await listFixParts(run));
  const paths = await store.changedPaths(snapshot.headTree, tree);
  const message = isBatch ? await batchMessage(run, paths) : finalMessage(run);
  const { listing } = await requireUnchanged(run);
  refuseDuringOperation(repository);
  refuseLockedIndex(repository);

  const attempt = randomUUID().slice(0, 8);
  const marker = `commit (lapping ${attempt})`;
  const saved = join(run.journal.directory, 'before-commit', attempt);
  await saveDirtyFiles(repository, listing, run.filter(), join(saved, 'files'));
  if (lstatIfPresent(repository.indexFile)) writePrivateFile(join(saved, 'index'), readFileSync(repository.indexFile));
  const intent: CommitIntent = {
    parent: snapshot.head,
    tree,
    indexEntries: await readIndexEntries(repository, unique([...paths, ...(await uncommittedFixPaths(run))])),
    assumedUnchanged: listing.assumedUnchanged,
    message,
    marker,
  };
  if (paths.length === 0) return settleWithoutCommit(run, intent);
  run.emit({ type: 'commit-intended', intent });
  let commit: string;
  try {
    commit = await makeCommit(store, intent, run.journal.directory);
  } catch (error) {
    if (error instanceof CommitRefused) run.emit({ type: 'commit-abandoned' });
    if (lstatIfPresent(join(saved, 'files')))
      run.note(`Your edited files, as they were before the hooks ran, are kept in ${join(saved, 'files')}.`);
    throw error;
  }
  await recordCommit(run, intent, commit);
}

/** A fix that puts a file back as HEAD has it is in no commit, yet the bug must not stay staged. */
async function uncommittedFixPaths(run: Run): Promise<string[]> {
  const touched = new Set(run.state.fixes.flatMap((fix) => (fix.isCommitted ? [] : fix.paths)));
  return (await run.store.changedPaths(run.frozen.unfixedTree, run.frozen.tree)).filter((path) => touched.has(path));
}

async function settleWithoutCommit(run: Run, intent: CommitIntent): Promise<void> {
  await settleIndex(run.store, intent);
  run.note('The fixes undo all that was uncommitted, so there is nothing to commit.');
  const { snapshot } = await takeSnapshot(run.store, run.filter());
  run.emit({ type: 'nothing-to-commit', snapshot: { ...snapshot, tree: intent.tree } });
}

/** After a crash around a commit: adopt it if it was made, so that it is never made twice. */
export async function finishCommitStep(run: Run): Promise<void> {
  const intent = run.state.commitIntent;
  const commit = intent && (await findCommit(run.store, intent));
  if (intent && commit) await recordCommit(run, intent, commit);
  else run.emit({ type: 'commit-abandoned' });
}

async function recordCommit(run: Run, intent: CommitIntent, commit: string): Promise<void> {
  const tree = await run.store.treeOf(commit);
  const rewritten = await run.store.changedPaths(intent.tree, tree);
  await settleIndex(run.store, intent);
  if (rewritten.length > 0)
    run.note(`A commit hook changed ${listSome(rewritten)}, and that edit was committed unreviewed.`);
  const { snapshot } = await takeSnapshot(run.store, run.filter());
  // Whatever else happened during the commit must still show as a difference afterwards.
  const expected = { ...snapshot, branch: run.frozen.snapshot.branch, head: commit, headTree: tree, tree };
  run.emit({ type: 'committed', commit, subject: intent.message.split('\n')[0] ?? '', snapshot: expected });
}
