import { splitPatch } from '../diff/hunks.ts';
import type { PathChange, SkippedFile } from '../model/change.ts';
import { isCredentialPath } from '../model/path-kinds.ts';
import { classify, hasText } from './classify.ts';
import { refuseLargeDiff, refuseTooManyFiles, refuseUnreadableNames } from './limits.ts';
import { applying, pathsOf } from './path-changes.ts';
import { isChosen, type PathFilter } from './path-filter.ts';
import type { TreeStore } from './tree-store.ts';

export interface FileDiff extends PathChange {
  patch: string;
}

/** The difference between two trees, sorted into what a reviewer reads and what it does not. */
export interface Reviewable {
  files: FileDiff[];
  /** Text that stays out of the diff but is in the copy, so the secret scan still covers it. */
  unreviewedText: FileDiff[];
  skipped: SkippedFile[];
  /** Files that differ and are in the tree, but lie outside the selection. */
  unchosen: string[];
  /** Every chosen path that differs, private ones aside. */
  paths: string[];
}

export async function findReviewable(
  store: TreeStore,
  from: string,
  to: string,
  filter: PathFilter,
): Promise<Reviewable> {
  const skipped: SkippedFile[] = [];
  const chosen: PathChange[] = [];
  const hidden: PathChange[] = [];
  const changes = await store.changes(from, to);
  const added = new Set(
    changes.flatMap(({ path, before, after }) =>
      !before && isChosen(filter, path) && !filter.isPrivate(path) ? [after?.id] : [],
    ),
  );
  for (const change of changes) {
    const { path, before, after } = change;
    // The diff of a deleted credentials file would show all of it; that of a moved one shows nothing.
    if (filter.isPrivate(path) || (!after && isCredentialPath(path) && !added.has(before?.id)))
      skipped.push({ path, reason: 'private' });
    else if (filter.isExcluded(path)) skipped.push({ path, reason: 'excluded' });
    else if (isChosen(filter, path)) {
      chosen.push(change);
      continue;
    }
    hidden.push(change);
  }
  const paths = pathsOf(chosen);
  refuseTooManyFiles(paths);
  refuseUnreadableNames(paths);

  const reasons = await classify(store, chosen, filter.attributes);
  hidden.push(...chosen.filter(({ path }) => !hasText(reasons.get(path))));
  // With the hidden changes already made on the old side, they cannot show in the diff, not even as a rename.
  const diffs = await diffFiles(store, await store.edit(from, applying(hidden)), to);
  return {
    files: diffs.filter(({ path }) => !reasons.has(path)),
    unreviewedText: diffs.filter(({ path }) => reasons.has(path)),
    skipped: [...skipped, ...[...reasons].map(([path, reason]) => ({ path, reason }))],
    unchosen: changes.flatMap(({ path, after }) =>
      after && !filter.isPrivate(path) && !isChosen(filter, path) ? path : [],
    ),
    paths,
  };
}

export async function diffFiles(
  store: TreeStore,
  from: string,
  to: string,
  { renames = true } = {},
): Promise<FileDiff[]> {
  const [changes, sections] = await Promise.all([
    store.changes(from, to, { renames }),
    readSections(store.patchChunks(from, to, { renames })),
  ]);
  let next = 0;
  return changes.map((change) => {
    // Git prints a file that became a symlink, or the reverse, as a deletion and an addition.
    const isRetyped = change.before && change.after && change.before.mode.slice(0, 2) !== change.after.mode.slice(0, 2);
    const start = next;
    next += isRetyped ? 2 : 1;
    return { ...change, patch: sections.slice(start, next).join('') };
  });
}

async function readSections(patch: AsyncIterable<Buffer>): Promise<string[]> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of patch) {
    bytes += chunk.length;
    refuseLargeDiff(bytes);
    chunks.push(chunk);
  }
  return splitPatch(Buffer.concat(chunks.splice(0)));
}
