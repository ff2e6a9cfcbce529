import { indexEditsOf } from '../../git/commit.ts';
import type { TreeStore } from '../../git/tree-store.ts';
import { isSameContent } from '../../git/user-index.ts';
import { changesNothing, joined } from '../../git/writes.ts';
import type { FileWrite, IndexEdit } from '../../model/change.ts';
import type { CommitIntent } from '../../model/commit.ts';
import type { Landing } from '../../model/fix.ts';
import { groupBy } from '../../model/group-by.ts';
import type { Effects } from '../../model/undo.ts';
import type { PastRun } from '../history/past-runs.ts';
import { type HeadStep, netOfSteps } from './head-steps.ts';

/** All that a run did to the files, the index and the branches, from its journal. */
export async function effectsOf(store: TreeStore, { journal, state }: PastRun): Promise<Effects> {
  const writes: FileWrite[][] = [];
  const index: IndexEdit[][] = [];
  const steps: HeadStep[] = [];
  let landing: Landing | undefined;
  let intent: CommitIntent | undefined;
  for (const event of journal.read()) {
    if (event.type === 'landing-intended') landing = event.landing;
    if (event.type === 'landed') writes.push(landing?.writes ?? []);
    if (event.type === 'switched') steps.push(event.move);
    if (event.type === 'commit-intended') intent = event.intent;
    if (event.type === 'nothing-to-commit' && intent) index.push(await indexEditsOf(store, intent, intent.tree));
    if (event.type !== 'committed' || !intent) continue;
    const { branch } = event.snapshot;
    steps.push({ from: branch, head: intent.parent, to: branch, was: intent.parent, at: event.commit });
    writes.push(event.hookWrites ?? []);
    index.push(await indexEditsOf(store, intent, event.snapshot.headTree));
  }
  return {
    ...netOfSteps(state, steps),
    writes: netOf(writes.flat(), joined).filter((write) => !changesNothing(write)),
    index: netOf(index.flat(), joinedEdits).filter(({ before, after }) => !isSameContent(before, after)),
  };
}

function joinedEdits(first: IndexEdit, second: IndexEdit): IndexEdit | undefined {
  return isSameContent(first.after, second.before) ? { ...second, before: first.before } : undefined;
}

/** Joins the edits of each path as far as they follow on from each other, so that a fix and its rollback cancel out. */
function netOf<Edit extends { path: string }>(
  edits: readonly Edit[],
  join: (first: Edit, second: Edit) => Edit | undefined,
): Edit[] {
  return [...groupBy(edits, ({ path }) => path).values()].flatMap((ofPath) => {
    const net: Edit[] = [];
    for (const edit of ofPath) {
      const last = net.at(-1);
      const both = last && join(last, edit);
      if (both) net.pop();
      net.push(both ?? edit);
    }
    return net;
  });
}
