import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { lineEndOf, withLineEnd } from '../diff/content.ts';
import type { ByteStore } from '../model/byte-store.ts';
import { FILE_MODES, type FileWrite, type PathChange, type TreeEntry } from '../model/change.ts';
import { parentsOf } from '../model/paths.ts';
import { lstatIfPresent } from '../process/files.ts';
import { findConvertedOnCheckout } from './conversions.ts';
import { pathsOf } from './path-changes.ts';
import type { TreeStore } from './tree-store.ts';
import { inWritingOrder } from './writes.ts';

const CLASH = 'has other edits in the working tree that clash with the fix';

export type LandingPlan = { writes: FileWrite[] } | { conflict: string };

interface Versions {
  stored(entry: TreeEntry): Buffer;
  /** As a checkout would write it at that path. */
  checkedOut(path: string, entry: TreeEntry): Promise<Buffer>;
}

/**
 * Works out the exact bytes to write for the difference between two trees, and saves what they replace.
 * Git's own checkout would overwrite ignored files and lose line ends and permissions.
 */
export async function planLanding(store: TreeStore, saved: ByteStore, from: string, to: string): Promise<LandingPlan> {
  const changes = await store.changes(from, to);
  const deleted = new Set(changes.flatMap(({ path, after }) => (after ? [] : path)));
  const versions = await readVersions(store, changes);
  const writes: FileWrite[] = [];
  for (const change of changes) {
    const write = await planWrite(store, versions, saved, change, deleted);
    if (typeof write === 'string') return { conflict: `${change.path} ${write}` };
    writes.push(write);
  }
  return { writes: inWritingOrder(writes) };
}

/** The write, or why the path cannot be written. */
async function planWrite(
  store: TreeStore,
  versions: Versions,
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
    return { path, before: null, ...(await planNewContent(versions, saved, path, after)) };
  }
  if (before.mode === FILE_MODES.symlink) {
    const target = versions.stored(before);
    if (!stats?.isSymbolicLink() || !readlinkSync(join(root, path), 'buffer').equals(target))
      return 'is no longer the same symbolic link in the working tree';
    return { path, before: saved.save(target), wasLink: true, ...(await planNewContent(versions, saved, path, after)) };
  }
  if (!stats?.isFile()) return 'is no longer a file in the working tree';

  const disk = readFileSync(join(root, path));
  const convert = await conversionOnDisk(versions, path, before, disk);
  const expected = await convert(before);
  const permissionsBefore = stats.mode & 0o7777;
  if (after?.mode === FILE_MODES.symlink) {
    if (!disk.equals(expected)) return CLASH;
    return {
      path,
      before: saved.save(disk),
      permissionsBefore,
      ...(await planNewContent(versions, saved, path, after)),
    };
  }
  let content: Buffer | null | undefined = after && (await convert(after));
  if (!disk.equals(expected)) content = content ? await store.mergeContent(expected, disk, content) : undefined;
  if (content === undefined) return CLASH;
  const permissions = after && after.mode !== before.mode ? withMode(permissionsBefore, after.mode) : permissionsBefore;
  return { path, before: saved.save(disk), after: content && saved.save(content), permissionsBefore, permissions };
}

/** For a path that has no file to take line ends or permissions from. */
async function planNewContent(
  versions: Versions,
  saved: ByteStore,
  path: string,
  entry: TreeEntry | null,
): Promise<Pick<FileWrite, 'after' | 'permissions' | 'isLink'>> {
  const permissions = (entry?.mode === FILE_MODES.executable ? 0o777 : 0o666) & ~process.umask();
  if (entry?.mode === FILE_MODES.symlink)
    return { after: saved.save(versions.stored(entry)), permissions, isLink: true };
  return { after: entry && saved.save(await versions.checkedOut(path, entry)), permissions };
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

/** Both sides of every change, read with a few git processes however many files there are. */
async function readVersions(store: TreeStore, changes: readonly PathChange[]): Promise<Versions> {
  const entries = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const [contents, converted] = await Promise.all([
    store.readMany(entries.flatMap(({ mode, id }) => (mode === FILE_MODES.submodule ? [] : id))),
    findConvertedOnCheckout(store.repository, pathsOf(changes)),
  ]);
  const stored = ({ id }: TreeEntry): Buffer => {
    const content = contents.get(id);
    if (!content) throw new Error(`The submodule commit ${id} cannot be landed as a file.`);
    return content;
  };
  return {
    stored,
    checkedOut: async (path, entry) =>
      converted.has(path) ? store.git.bytes(['cat-file', '--filters', `--path=${path}`, entry.id]) : stored(entry),
  };
}

/** How this file's stored bytes relate to those on disk: the same, converted by attributes, or other line ends. */
async function conversionOnDisk(
  versions: Versions,
  path: string,
  before: TreeEntry,
  disk: Buffer,
): Promise<(entry: TreeEntry) => Promise<Buffer>> {
  const stored = versions.stored(before);
  if (stored.equals(disk)) return async (entry) => versions.stored(entry);
  if ((await versions.checkedOut(path, before)).equals(disk)) return (entry) => versions.checkedOut(path, entry);
  const lineEnd = lineEndOf(disk) === lineEndOf(stored) ? undefined : lineEndOf(disk);
  return async (entry) => withLineEnd(versions.stored(entry), lineEnd);
}

function withMode(permissions: number, mode: string): number {
  return mode === FILE_MODES.executable ? permissions | ((permissions & 0o444) >> 2) : permissions & ~0o111;
}
