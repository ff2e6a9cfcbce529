import { isBinary, SNIFF_BYTES } from '../diff/content.ts';
import { splitPatch } from '../diff/hunks.ts';
import { FILE_MODES, type PathChange, type SkippedFile } from '../model/change.ts';
import { isCredentialPath, isLockPath, isSourcePath } from '../model/path-kinds.ts';
import { refuseTooManyFiles, refuseUnreadableNames } from './limits.ts';
import { isChosen, type PathFilter } from './path-filter.ts';
import { applying, pathsOf, type TreeStore } from './tree-store.ts';
import { readAttribute } from './worktree.ts';

const MAX_BLOB_BYTES = 16 * 1024 * 1024;
const MAX_FILE_DIFF_BYTES = 512 * 1024;
const MAX_DIFF_BYTES = 2 * 1024 * 1024;
const READ_BATCH_BYTES = 64 * 1024 * 1024;

const GENERATED_NAME = /\.(min\.(js|css)|(js|css|mjs|ts)\.map|pb\.go)$|_pb2\.py$/;
const GENERATED_HEADER = /^\W*(@generated\b|(code |auto-?)generated\b.*do not edit)/im;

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

  const reasons = await classify(store, chosen);
  const hasNoText = (path: string): boolean =>
    reasons.has(path) && !['lock', 'generated'].includes(reasons.get(path) ?? '');
  hidden.push(...chosen.filter(({ path }) => hasNoText(path)));
  // With the hidden changes already made on the old side, they cannot show in the diff, not even as a rename.
  const diffs = await diffFiles(store, await store.edit(from, applying(hidden)), to);

  let total = 0;
  for (const { path, patch } of diffs.toSorted((first, second) => first.patch.length - second.patch.length)) {
    if (reasons.has(path)) continue;
    total += patch.length;
    if (patch.length > MAX_FILE_DIFF_BYTES || total > MAX_DIFF_BYTES) reasons.set(path, 'oversized');
  }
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
  const [changes, patch] = await Promise.all([
    store.changes(from, to, { renames }),
    store.patch(from, to, { renames }),
  ]);
  const sections = splitPatch(patch.toString('utf8'));
  let next = 0;
  return changes.map((change) => {
    // Git prints a file that became a symlink, or the reverse, as a deletion and an addition.
    const isRetyped = change.before && change.after && change.before.mode.slice(0, 2) !== change.after.mode.slice(0, 2);
    const start = next;
    next += isRetyped ? 2 : 1;
    return { ...change, patch: sections.slice(start, next).join('') };
  });
}

async function classify(store: TreeStore, changes: readonly PathChange[]): Promise<Map<string, SkippedFile['reason']>> {
  const files = changes.flatMap(({ path, before, after }) => {
    const entry = after ?? before;
    return entry ? { path, ...entry } : [];
  });
  const blobs = files.filter(({ mode }) => mode !== FILE_MODES.submodule);
  const [sizes, marked] = await Promise.all([
    store.sizes(blobs.map(({ id }) => id)),
    readAttribute(store.repository, 'linguist-generated', pathsOf(changes)),
  ]);
  const starts = await readStarts(store, sizes);
  const reasons = new Map<string, SkippedFile['reason']>();
  for (const { path, mode, id } of files) {
    const reason =
      mode === FILE_MODES.submodule
        ? 'submodule'
        : reasonToSkip(path, starts.get(id), sizes.get(id) ?? 0, marked.has(path));
    if (reason) reasons.set(path, reason);
  }
  return reasons;
}

function reasonToSkip(
  path: string,
  start: Buffer | undefined,
  size: number,
  isMarked: boolean,
): SkippedFile['reason'] | undefined {
  if (!start) return 'oversized';
  // A stray NUL, or UTF-16, must not let source pass as an image would.
  if (isBinary(start)) return isSourcePath(path) ? 'unreadable' : 'binary';
  const header = start.toString('utf8').split('\n', 5).join('\n');
  if (header.startsWith('version https://git-lfs.github.com/spec/')) return 'binary';
  if (size > MAX_BLOB_BYTES) return 'oversized';
  if (isLockPath(path)) return 'lock';
  return isMarked || GENERATED_NAME.test(path) || GENERATED_HEADER.test(header) ? 'generated' : undefined;
}

/** The first bytes of each blob, read in batches that bound the memory used. One too large for a batch is left out. */
async function readStarts(store: TreeStore, sizes: ReadonlyMap<string, number>): Promise<Map<string, Buffer>> {
  const batches: string[][] = [];
  let room = 0;
  for (const [id, size] of sizes) {
    if (size > 2 * READ_BATCH_BYTES) continue;
    if (batches.length === 0 || size > room) {
      batches.push([]);
      room = READ_BATCH_BYTES;
    }
    batches.at(-1)?.push(id);
    room -= size;
  }
  const starts = new Map<string, Buffer>();
  for (const batch of batches) {
    for (const [id, content] of await store.readMany(batch))
      starts.set(id, Buffer.from(content.subarray(0, SNIFF_BYTES)));
  }
  return starts;
}
