import { COVERS, type Cover, type Gap, type Judgement, type Leniency } from '../model/coverage.ts';
import { groupBy } from '../model/group-by.ts';
import { isMerge, type ListedCommit, type NoteLine, type Receipt } from '../model/receipt.ts';

interface KnownCommit extends ListedCommit {
  fingerprints: readonly string[];
}

type Match = Judgement & { how: Cover; receipt: Receipt };

/**
 * Judges one line of history, oldest commit first. A receipt counts by what it says, never by the commit that carries
 * it: git copies notes to amended commits, and leaves them behind in a rebase.
 */
export function judgeCommits(
  commits: readonly KnownCommit[],
  notes: ReadonlyMap<string, readonly NoteLine[]>,
  leniency: Leniency,
): Judgement[] {
  const receipts = [...notes.values()].flat().filter((line) => typeof line !== 'string');
  const find = indexCommits(commits.filter(({ addsNothing }) => !addsNothing));
  const together = groupBy(receipts, ({ run, range }) => `${run} ${range.baseTree} ${range.tree}`);
  const matches = [...together.values()].flatMap((each) => [
    ...judgeTogether(each, find, leniency),
    ...findSquashed(each, find, leniency),
  ]);
  const matchesOf = groupBy(matches, ({ commit }) => commit.id);
  const namesakes = new Map(receipts.map((receipt) => [receipt.commit && identityOf(receipt.commit), receipt]));
  return commits.map((commit): Judgement => {
    if (commit.addsNothing) return { commit, how: commit.addsNothing };
    const [best] = (matchesOf.get(commit.id) ?? []).sort(byMerit);
    if (best && !best.gap) return best;
    const own = notes.get(commit.id) ?? [];
    if (own.includes('newer')) return { commit, gap: 'newer' };
    if (best) return best;
    if (own.includes('damaged')) return { commit, gap: 'damaged' };
    const receipt = own.find((line) => typeof line !== 'string') ?? namesakes.get(identityOf(commit));
    return { commit, receipt, gap: receipt ? 'edited' : isMerge(commit) ? 'merge' : 'no-receipt' };
  });
}

/** What an edit of a commit's content leaves as it was. It only names a gap, and never closes one. */
function identityOf({ message, authoredAt }: Pick<ListedCommit, 'message' | 'authoredAt'>): string {
  return `${message} ${authoredAt}`;
}

function byMerit(first: Match, second: Match): number {
  const rank = ({ gap, receipt }: Match): number => (gap ? 2 : 0) + Number(receipt.reviewedBy !== 'model');
  return (
    rank(first) - rank(second) ||
    COVERS.indexOf(first.how) - COVERS.indexOf(second.how) ||
    second.receipt.startedAt.localeCompare(first.receipt.startedAt)
  );
}

/** The commits that make a change: those with its very trees, then those with its edits. Oldest first. */
type Finder = (parentTree: string, tree: string, fingerprints: readonly string[]) => KnownCommit[];

function indexCommits(commits: readonly KnownCommit[]): Finder {
  const keyed = commits.flatMap((commit) =>
    [`${commit.parentTree} ${commit.tree}`, ...commit.fingerprints].map((key) => ({ key, commit })),
  );
  const index = groupBy(keyed, ({ key }) => key);
  return (parentTree, tree, fingerprints) =>
    [`${parentTree} ${tree}`, ...fingerprints].flatMap((key) => index.get(key) ?? []).map(({ commit }) => commit);
}

/** The receipts of one reviewed change. A later commit may hold the fix for an earlier one, so none passed without those after it. */
function judgeTogether(receipts: readonly Receipt[], find: Finder, leniency: Leniency): Match[] {
  const lastFirst = pairUp(receipts, find).sort(
    (first, second) => first.receipt.range.later - second.receipt.range.later,
  );
  let isRestIntact = true;
  return lastFirst.map((match, index) => {
    const { range, unreviewed } = match.receipt;
    isRestIntact &&= range.later === index;
    const gap = gapIn(match.receipt, leniency) ?? (isRestIntact ? undefined : 'later-commits');
    // A hook may have taken a fix out again.
    isRestIntact &&= !unreviewed.some(({ reason }) => reason === 'hook');
    return { ...match, gap };
  });
}

/** One commit for each receipt, or an early commit would stand in for a dropped one that made the same edit again. */
function pairUp(receipts: readonly Receipt[], find: Finder): Match[] {
  const distinct = [...new Map(receipts.map((receipt) => [receipt.range.later, receipt])).values()];
  const oldestFirst = distinct.sort((first, second) => second.range.later - first.range.later);
  const taken = new Set<KnownCommit>();
  const pairs = new Map<Receipt, KnownCommit>();
  for (const isExactOnly of [true, false]) {
    for (const receipt of oldestFirst.filter((each) => !pairs.has(each))) {
      const commit = find(receipt.parentTree, receipt.tree, receipt.fingerprints).find(
        (each) =>
          !taken.has(each) &&
          isMerge(each) === isMerge(receipt.commit) &&
          (!isExactOnly || each.id === receipt.commit?.id),
      );
      if (!commit) continue;
      taken.add(commit);
      pairs.set(receipt, commit);
    }
  }
  return [...pairs].map(([receipt, commit]) => ({ commit, receipt, how: howAlike(commit, receipt) }));
}

function howAlike(commit: KnownCommit, { commit: was, parentTree, tree }: Receipt): Cover {
  if (commit.id === was?.id) return 'exact';
  if (commit.parentTree !== parentTree || commit.tree !== tree) return 'rebased';
  if (!was) return 'same-tree';
  return commit.message === was.message && commit.parents[0] !== was.parents[0] ? 'rebased' : 'reworded';
}

/** One commit that makes the whole change is just what the reviewers read. */
function findSquashed(receipts: readonly Receipt[], find: Finder, leniency: Leniency): Match[] {
  const receipt = receipts.find(({ range }) => range.fingerprints);
  if (!receipt || (receipt.parentTree === receipt.range.baseTree && receipt.tree === receipt.range.tree)) return [];
  const { baseTree, tree, fingerprints = [] } = receipt.range;
  return find(baseTree, tree, fingerprints)
    .filter((commit) => !isMerge(commit))
    .map((commit) => ({ commit, receipt, how: 'squashed', gap: gapIn(receipt, leniency) }));
}

function gapIn({ reviewedBy, unreviewed }: Receipt, { allowPrivate, allowRulesOnly }: Leniency): Gap | undefined {
  if (reviewedBy !== 'model' && !allowRulesOnly) return 'rules-only';
  if (unreviewed.some(({ reason }) => reason !== 'private')) return 'unreviewed-paths';
  return unreviewed.length > 0 && !allowPrivate ? 'private-paths' : undefined;
}
