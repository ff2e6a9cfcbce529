import { isBinary, SNIFF_BYTES } from '../diff/content.ts';
import { FILE_MODES, type PathChange, type SkippedFile, type TreeEntry } from '../model/change.ts';
import { isLockPath, isSourcePath } from '../model/path-kinds.ts';
import { MAX_SNIFFED_FILE_BYTES, MAX_TEXT_FILE_BYTES, refuseTooMuchText } from './limits.ts';
import { pathsOf } from './path-changes.ts';
import type { TreeStore } from './tree-store.ts';
import { readAttribute } from './worktree.ts';

const GENERATED_NAME = /\.(min\.(js|css)|(js|css|mjs|ts)\.map|pb\.go)$|_pb2\.py$/;
const GENERATED_HEADER = /^\W*(@generated\b|(code |auto-?)generated\b.*do not edit)/im;

type Reason = SkippedFile['reason'];

/** Lock files and generated code are kept from reviewers, but are text that can hold a secret. */
export function hasText(reason: Reason | undefined): boolean {
  return reason === undefined || reason === 'lock' || reason === 'generated';
}

/** Why each file that reviewers will not see is skipped. Only the first bytes of a file are held. */
export async function classify(
  store: TreeStore,
  changes: readonly PathChange[],
  attributes?: string,
): Promise<Map<string, Reason>> {
  const isBlob = (entry: TreeEntry | null): entry is TreeEntry => entry !== null && entry.mode !== FILE_MODES.submodule;
  const [sizes, marked] = await Promise.all([
    store.sizes(changes.flatMap(({ before, after }) => [before, after].filter(isBlob).map(({ id }) => id))),
    findMarked(store, pathsOf(changes), attributes),
  ]);
  const sizeOf = (entry: TreeEntry | null): number => (entry && sizes.get(entry.id)) || 0;

  const reasons = new Map<string, Reason | undefined>(changes.map(({ path }) => [path, undefined]));
  const sniffed = changes.flatMap(({ path, before, after }) => {
    const entry = after ?? before;
    if (!isBlob(entry)) reasons.set(path, 'submodule');
    else if (sizeOf(entry) > MAX_SNIFFED_FILE_BYTES) reasons.set(path, 'oversized');
    else return { path, id: entry.id, sizes: [sizeOf(before), sizeOf(after)] };
    return [];
  });
  let textBytes = 0;
  let index = 0;
  for await (const content of store.objects.contents(
    sniffed.map(({ id }) => id),
    SNIFF_BYTES,
  )) {
    const { path = '', sizes: [old = 0, now = 0] = [] } = sniffed[index++] ?? {};
    const reason = reasonToSkip(path, content, Math.max(old, now), marked.has(path));
    reasons.set(path, reason);
    if (hasText(reason)) textBytes += old + now;
    refuseTooMuchText(textBytes);
  }
  return new Map([...reasons].flatMap(([path, reason]) => (reason ? [[path, reason]] : [])));
}

function findMarked(store: TreeStore, paths: readonly string[], attributes?: string): Promise<Map<string, string>> {
  const name = 'linguist-generated';
  if (attributes === undefined) return readAttribute(store.repository, name, paths);
  return store.withIndex('empty', async (git) => {
    await git.bytes(['read-tree', '--no-sparse-checkout', attributes]);
    return readAttribute({ git }, name, paths, ['--cached']);
  });
}

/** A stray NUL, or UTF-16, must not let source pass as an image would. */
export function reasonForBinary(path: string): Reason {
  return isSourcePath(path) ? 'unreadable' : 'binary';
}

export function reasonToSkip(path: string, start: Buffer, size: number, isMarked: boolean): Reason | undefined {
  if (isBinary(start)) return reasonForBinary(path);
  const header = start.toString('utf8').split('\n', 5).join('\n');
  if (header.startsWith('version https://git-lfs.github.com/spec/')) return 'binary';
  if (size > MAX_TEXT_FILE_BYTES) return 'oversized';
  if (isLockPath(path)) return 'lock';
  return isMarked || GENERATED_NAME.test(path) || GENERATED_HEADER.test(header) ? 'generated' : undefined;
}
