import { listCommits } from '../../git/commit-list.ts';
import { fingerprintPairs } from '../../git/fingerprints.ts';
import { localFolders } from '../../git/local-folders.ts';
import {
  isMerge,
  type ListedCommit,
  RECEIPT_VERSION,
  type Receipt,
  type UnreviewedReason,
} from '../../model/receipt.ts';
import { packageVersion } from '../../process/package-root.ts';
import { forSharing, groupPaths } from '../../report/receipt.ts';
import { maskWithin } from '../../rules/mask.ts';
import type { Run } from '../run.ts';
import type { Span } from './spans.ts';

/** One for each commit of the span that holds something of its own, and one for what is left uncommitted. */
export async function draftReceipts(run: Run, span: Span): Promise<Receipt[]> {
  const { store, repository, state } = run;
  const { base, tip, uncommittedTree } = span;
  const [listed, baseTree] = await Promise.all([
    tip === null || tip === base
      ? []
      : listCommits({ ...repository, git: store.git }, base === null ? [tip] : [tip, `^${base}`]),
    store.treeOf(base),
  ]);
  const tipTree = listed.at(-1)?.tree ?? baseTree;
  const commits = listed.filter(({ addsNothing }) => !addsNothing);
  const pairs = [...commits, ...(uncommittedTree ? [{ parentTree: tipTree, tree: uncommittedTree }] : [])];
  const range = { baseTree, tree: uncommittedTree ?? tipTree };
  const isOnePair = pairs.length === 1 && pairs[0]?.parentTree === baseTree && pairs[0].tree === range.tree;
  const changes = await fingerprintPairs(
    store.git,
    isOnePair ? pairs : [...pairs, { parentTree: baseTree, tree: range.tree }],
  );
  const whole = changes.at(-1);
  const inWhole = new Set(whole?.paths);
  const review = forSharing(await maskWithin(span.review), localFolders(repository));
  const startedAt = run.journal.times().startedAt ?? new Date().toISOString();
  const unreviewedIn = findUnreviewed(run, span, listed);

  const receipts = pairs.map(({ parentTree, tree }, index): Receipt => {
    const commit = commits[index];
    // What a merge did by itself can lie in any path that differs from the base.
    const { paths = [], fingerprints = [] } = isMerge(commit) ? { paths: whole?.paths } : (changes[index] ?? {});
    const whyUnreviewed = unreviewedIn(commit);
    const whySkipped = (path: string): string | undefined =>
      whyUnreviewed(path) ? undefined : (span.skipped.get(path) ?? (inWhole.has(path) ? undefined : 'undone-later'));
    return {
      formatVersion: RECEIPT_VERSION,
      run: state.run,
      startedAt,
      lapping: packageVersion(),
      commit: commit
        ? { id: commit.id, parents: commit.parents, message: commit.message, authoredAt: commit.authoredAt }
        : null,
      parentTree,
      tree,
      fingerprints,
      range: { ...range, later: pairs.length - 1 - index },
      unreviewed: groupPaths(paths, whyUnreviewed),
      skipped: groupPaths(paths, whySkipped),
      ...review,
    };
  });
  const last = receipts.at(-1);
  if (last && receipts.every(({ unreviewed }) => unreviewed.length === 0))
    last.range.fingerprints = whole?.fingerprints;
  return receipts;
}

type PathJudge = (path: string) => UnreviewedReason | undefined;

/** For a commit, or for the uncommitted rest: which of its paths the run did not answer for. */
function findUnreviewed(run: Run, span: Span, listed: readonly ListedCommit[]): (commit?: ListedCommit) => PathJudge {
  const { graded, readTrees, skipped, uncommittedTree = '' } = span;
  const { isPrivate, isExcluded, isNamed } = run.filter(span.setAside);
  const leftOut: PathJudge = (path) =>
    isPrivate(path) ? 'private' : isExcluded(path) ? 'excluded' : isNamed(path) ? undefined : 'not-chosen';
  const own = new Map(run.state.commits.map(({ id, unreviewed }) => [id, unreviewed?.paths ?? []]));
  const positions = new Map(listed.map(({ id }, index) => [id, index]));
  const lastRead = readTrees.has(uncommittedTree)
    ? listed.length
    : listed.findLastIndex(({ tree }) => readTrees.has(tree));
  return (commit) => {
    if (!commit) return () => undefined;
    const position = positions.get(commit.id) ?? 0;
    const isUngraded = graded && (commit.id === graded.after || position > (positions.get(graded.until) ?? -1));
    if (isUngraded) return (path) => (skipped.get(path) === 'plan' ? undefined : 'after-review');
    const byHooks = own.get(commit.id);
    if (!byHooks) return leftOut;
    // The run's own commits hold only what was chosen or fixed, and what a hook made of that.
    return (path) => (byHooks.includes(path) ? (position > lastRead ? 'hook' : leftOut(path)) : undefined);
  };
}
