import { isBinary, isEncodingDamaged, keepLineEnds } from '../diff/content.ts';
import { FILE_MODES, isRegularFile, type PathChange, type TreeEntry } from '../model/change.ts';
import { findRewritten } from './conversions.ts';
import type { TreeStore } from './tree-store.ts';

/** What a fixer asks for when its tools can only edit text. */
export interface FileOperation {
  action: 'delete' | 'rename' | 'make-executable' | 'make-plain';
  path: string;
  to?: string;
}

/** A fixer's change to one path, with the content read but not yet stored anywhere that lasts. */
export interface FixedFile {
  path: string;
  before: TreeEntry | null;
  after: { mode: string; content: Buffer } | null;
  isEncodingDamaged: boolean;
}

/** A fixer's edits, with the operations that it asked for carried out. `contents` holds what it wrote, by blob. */
export async function readFix(
  store: TreeStore,
  contents: ReadonlyMap<string, Buffer>,
  { tree, absent }: { tree: string; absent: ReadonlySet<string> },
  changes: readonly PathChange[],
  operations: readonly FileOperation[],
): Promise<FixedFile[]> {
  const entries = await store.entries(tree);
  const files = new Map<string, FixedFile>();
  const set = (path: string, after: FixedFile['after'], isDamaged = false): void => {
    files.set(path, { path, before: entries.get(path) ?? null, after, isEncodingDamaged: isDamaged });
  };
  // A partial clone may not have the content of a path that is not on disk. The gate refuses both kinds anyway.
  const stored = await store.readMany(
    [...changes.filter(({ after }) => after), ...operations].flatMap(({ path }) => {
      const entry = entries.get(path);
      return entry && entry.mode !== FILE_MODES.submodule && !absent.has(path) ? entry.id : [];
    }),
  );
  const original = (path: string): FixedFile['after'] => {
    const entry = entries.get(path);
    return entry ? { mode: entry.mode, content: stored.get(entry.id) ?? Buffer.alloc(0) } : null;
  };

  for (const { path, after } of changes) {
    const written = after && (contents.get(after.id) ?? Buffer.alloc(0));
    const old = original(path)?.content;
    if (!after || !written) set(path, null);
    else if (!old) set(path, { mode: after.mode, content: written });
    else set(path, { mode: after.mode, content: keepLineEnds(old, written) }, isEncodingDamaged(old, written));
  }
  // What was not read is on a path that the gate refuses, and no operation gets it past that.
  const unread = new Set(changes.flatMap(({ path, after }) => (after && !contents.has(after.id) ? path : [])));
  for (const { action, path, to } of operations.filter(({ path }) => !unread.has(path))) {
    const current = files.has(path) ? files.get(path)?.after : original(path);
    // The fixer may have done it with its own tools as well.
    if (!current || (current.mode === FILE_MODES.symlink && action.startsWith('make-'))) continue;
    const isDamaged = files.get(path)?.isEncodingDamaged;
    if (action === 'delete') set(path, null);
    else if (action !== 'rename') {
      const mode = action === 'make-executable' ? FILE_MODES.executable : FILE_MODES.file;
      set(path, { ...current, mode }, isDamaged);
    } else if (to !== undefined && to !== path) {
      set(path, null);
      if (!files.get(to)?.after) set(to, current, isDamaged);
    }
  }
  return [...files.values()].filter(({ before, after }) => before || after);
}

/** `tree` with the fix, its content hashed as `git add` would hash it in the user's repository. */
export async function storeFix(store: TreeStore, tree: string, files: readonly FixedFile[]): Promise<string> {
  const kept = files.flatMap(({ path, before, after }) => (after ? { path, before, ...after } : []));
  const stored = await store.readMany(kept.flatMap(({ before }) => (before && isRegularFile(before) ? before.id : [])));
  const ids = await store.writeMany(kept.map(({ content }) => content));
  const converting = await findRewritten(
    store.repository,
    kept.map(({ path }) => path),
  );

  const edits = new Map<string, TreeEntry | null>(files.map(({ path }) => [path, null]));
  for (const [index, { path, before, mode, content }] of kept.entries()) {
    const old = before && isRegularFile(before) ? stored.get(before.id) : undefined;
    // Git leaves alone the line ends of a file that it already stores with CRLF, and the copy holds stored bytes.
    const isStoredForm = old !== undefined && (old.includes('\r\n') || !content.includes('\r\n'));
    const mayConvert = converting.has(path) || content.includes('\r\n');
    const isRaw = isStoredForm || !mayConvert || mode === FILE_MODES.symlink || isBinary(content);
    const id = ids[index] ?? '';
    edits.set(path, { mode, id: isRaw ? id : await asGitWouldStore(store, path, id) });
  }
  return store.edit(tree, edits);
}

/** By way of the working tree's form: the fixer wrote UTF-8, which `working-tree-encoding` would take for another encoding. */
async function asGitWouldStore(store: TreeStore, path: string, id: string): Promise<string> {
  return store.write(await store.git.bytes(['cat-file', '--filters', `--path=${path}`, id]), path);
}
