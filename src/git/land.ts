import {
  chmodSync,
  chownSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { lineEndOf, withLineEnd } from '../diff/content.ts';
import { FILE_MODES, type FileWrite, type PathChange, type TreeEntry } from '../model/change.ts';
import { parentsOf } from '../model/paths.ts';
import { sha256 } from '../model/text.ts';
import { lstatIfPresent } from '../process/files.ts';
import type { TreeStore } from './tree-store.ts';

/** Lasting storage for raw bytes, by their SHA-256. */
export interface ByteStore {
  save(content: Buffer): string;
  load(hash: string): Buffer;
}

export type LandingPlan = { writes: FileWrite[] } | { conflict: string };

/**
 * Works out the exact bytes to write for the difference between two trees, and saves what they replace.
 * Git's own checkout would overwrite ignored files and lose line ends and permissions.
 */
export async function planLanding(store: TreeStore, saved: ByteStore, from: string, to: string): Promise<LandingPlan> {
  const changes = await store.changes(from, to);
  const deleted = new Set(changes.flatMap(({ path, after }) => (after ? [] : path)));
  const writes: FileWrite[] = [];
  for (const change of changes) {
    const write = await planWrite(store, saved, change, deleted);
    if (typeof write === 'string') return { conflict: `${change.path} ${write}` };
    writes.push(write);
  }
  // Deletions go first, so that a folder can take the place of a file, or the reverse.
  return { writes: writes.sort((first, second) => Number(first.after !== null) - Number(second.after !== null)) };
}

/** The write, or why the path cannot be written. */
async function planWrite(
  store: TreeStore,
  saved: ByteStore,
  { path, before, after }: PathChange,
  deleted: ReadonlySet<string>,
): Promise<FileWrite | string> {
  const { root } = store.repository;
  const obstacle = parentsOf(path).find((parent) => !deleted.has(parent) && !isOwnFolder(join(root, parent)));
  if (obstacle) return `lies beyond ${obstacle}, which is not a plain folder of this repository`;
  const stats = lstatIfPresent(join(root, path));
  if (!before) {
    const isVacated = stats?.isDirectory() && holdsOnly(root, path, deleted);
    if (!after || (stats && !isVacated)) return 'already exists in the working tree';
    const permissions = (after.mode === FILE_MODES.executable ? 0o777 : 0o666) & ~process.umask();
    return { path, before: null, after: saved.save(await checkedOut(store, path, after)), permissions };
  }
  if (!stats?.isFile()) return 'is no longer a file in the working tree';

  const disk = readFileSync(join(root, path));
  const convert = await conversionOnDisk(store, path, before, disk);
  const expected = await convert(before);
  let content: Buffer | null | undefined = after && (await convert(after));
  if (!disk.equals(expected)) content = content ? await store.mergeContent(expected, disk, content) : undefined;
  if (content === undefined) return 'has other edits in the working tree that clash with the fix';
  const permissionsBefore = stats.mode & 0o7777;
  const permissions = after && after.mode !== before.mode ? withMode(permissionsBefore, after.mode) : permissionsBefore;
  return { path, before: saved.save(disk), after: content && saved.save(content), permissionsBefore, permissions };
}

function isOwnFolder(path: string): boolean {
  const stats = lstatIfPresent(path);
  return !stats || (stats.isDirectory() && !lstatIfPresent(join(path, '.git')));
}

function holdsOnly(root: string, folder: string, paths: ReadonlySet<string>): boolean {
  return readdirSync(join(root, folder), { withFileTypes: true }).every((entry) => {
    const path = `${folder}/${entry.name}`;
    return entry.isDirectory() ? holdsOnly(root, path, paths) : paths.has(path);
  });
}

function checkedOut(store: TreeStore, path: string, entry: TreeEntry): Promise<Buffer> {
  return store.git.bytes(['cat-file', '--filters', `--path=${path}`, entry.id]);
}

/** How this file's stored bytes relate to those on disk: the same, converted by attributes, or other line ends. */
async function conversionOnDisk(
  store: TreeStore,
  path: string,
  before: TreeEntry,
  disk: Buffer,
): Promise<(entry: TreeEntry) => Promise<Buffer>> {
  const stored = await store.read(before.id);
  if (stored.equals(disk)) return (entry) => store.read(entry.id);
  if ((await checkedOut(store, path, before)).equals(disk)) return (entry) => checkedOut(store, path, entry);
  const lineEnd = lineEndOf(disk) === lineEndOf(stored) ? undefined : lineEndOf(disk);
  return async (entry) => withLineEnd(await store.read(entry.id), lineEnd);
}

function withMode(permissions: number, mode: string): number {
  return mode === FILE_MODES.executable ? permissions | ((permissions & 0o444) >> 2) : permissions & ~0o111;
}

/**
 * Carries out the writes, all or none. Safe to repeat after a crash: a path that already holds its new
 * bytes is passed over. Returns the path that held something unexpected, if one did.
 */
export function applyWrites(root: string, saved: ByteStore, writes: readonly FileWrite[]): string | undefined {
  let isDone = false;
  try {
    const clash = writes.find(
      (write) => !replace(root, saved, write.path, write.before, write.after, write.permissions),
    );
    isDone = clash === undefined;
    return clash?.path;
  } finally {
    for (const write of isDone ? [] : writes.toReversed()) {
      replace(root, saved, write.path, write.after, write.before, write.permissionsBefore ?? write.permissions);
    }
  }
}

function hashOnDisk(file: string): string | null {
  const stats = lstatIfPresent(file);
  if (!stats || stats.isDirectory()) return null;
  return stats.isFile() ? sha256(readFileSync(file)) : 'not a file';
}

function replace(
  root: string,
  saved: ByteStore,
  path: string,
  from: string | null,
  to: string | null,
  permissions: number,
): boolean {
  const file = join(root, path);
  const partial = join(dirname(file), `.lapping-${sha256(path).slice(0, 12)}.partial`);
  if (lstatIfPresent(partial)) rmSync(partial);
  const current = hashOnDisk(file);
  if (current !== from && current !== to) return false;
  if (to === null) {
    if (current !== null) removeWithEmptyParents(root, path);
    return true;
  }
  if (current === to) {
    if (from === to) chmodSync(file, permissions);
    return true;
  }
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(partial, saved.load(to), { flag: 'wx', mode: 0o600, flush: true });
    const owner = lstatIfPresent(file) ?? lstatIfPresent(dirname(file));
    if (owner && process.getuid?.() === 0) chownSync(partial, owner.uid, owner.gid);
    chmodSync(partial, permissions);
    // Looked at once more, to leave the smallest window for an editor's save.
    if (hashOnDisk(file) !== from) return false;
    renameSync(partial, file);
    return true;
  } finally {
    if (lstatIfPresent(partial)) rmSync(partial);
  }
}

function removeWithEmptyParents(root: string, path: string): void {
  rmSync(join(root, path));
  for (const parent of parentsOf(path).reverse()) {
    if (readdirSync(join(root, parent)).length > 0) return;
    rmdirSync(join(root, parent));
  }
}
