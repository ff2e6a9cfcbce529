import {
  chmodSync,
  lchownSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { FileWrite } from '../model/change.ts';
import { parentsOf } from '../model/paths.ts';
import { sha256 } from '../model/text.ts';
import { lstatIfPresent } from '../process/files.ts';

/** Lasting storage for raw bytes, by their SHA-256. */
export interface ByteStore {
  save(content: Buffer): string;
  load(hash: string): Buffer;
}

/** Deletions go first, so that a folder can take the place of a file, or the reverse. */
export function inWritingOrder(writes: readonly FileWrite[]): FileWrite[] {
  return writes.toSorted((first, second) => Number(first.after !== null) - Number(second.after !== null));
}

function inverted({ path, before, after, permissions, permissionsBefore, wasLink, isLink }: FileWrite): FileWrite {
  return {
    path,
    before: after,
    after: before,
    permissionsBefore: permissions,
    permissions: permissionsBefore ?? permissions,
    wasLink: isLink,
    isLink: wasLink,
  };
}

/** The writes that put back, byte for byte, what these landings replaced. Undefined when a file was edited between two. */
export function invertLandings(landings: readonly (readonly FileWrite[])[]): FileWrite[] | undefined {
  const whole = new Map<string, FileWrite>();
  for (const write of landings.flat()) {
    const { before, permissionsBefore, wasLink, after } = whole.get(write.path) ?? { ...write, after: write.before };
    if (after !== write.before) return undefined;
    whole.set(write.path, { ...write, before, permissionsBefore, wasLink });
  }
  return inWritingOrder([...whole.values()].map(inverted));
}

export function holdsExpectedBytes(root: string, writes: readonly FileWrite[]): boolean {
  return writes.every(({ path, before, wasLink }) => stateOnDisk(join(root, path)) === stateOf(before, wasLink));
}

/**
 * Carries out the writes, all or none. Safe to repeat after a crash: a path that already holds its new
 * bytes is passed over. Returns the path that held something unexpected, if one did.
 */
export function applyWrites(root: string, saved: ByteStore, writes: readonly FileWrite[]): string | undefined {
  let isDone = false;
  try {
    const clash = writes.find((write) => !replace(root, saved, write));
    isDone = clash === undefined;
    return clash?.path;
  } finally {
    for (const write of isDone ? [] : writes.toReversed()) replace(root, saved, inverted(write));
  }
}

/** A link is never taken for a file that holds its target's name. */
function stateOf(hash: string | null, isLink = false): string | null {
  return hash !== null && isLink ? `link ${hash}` : hash;
}

function stateOnDisk(file: string): string | null {
  const stats = lstatIfPresent(file);
  if (!stats || stats.isDirectory()) return null;
  if (stats.isSymbolicLink()) return stateOf(sha256(readlinkSync(file, 'buffer')), true);
  return stats.isFile() ? sha256(readFileSync(file)) : 'not a file';
}

function replace(root: string, saved: ByteStore, write: FileWrite): boolean {
  const { path, after, permissions, isLink } = write;
  const [from, to] = [stateOf(write.before, write.wasLink), stateOf(after, isLink)];
  // Nothing is read or written through a link, which may be one that this very landing has made.
  if (parentsOf(path).some((parent) => lstatIfPresent(join(root, parent))?.isSymbolicLink())) return to === null;
  const file = join(root, path);
  const partial = join(dirname(file), `.lapping-${sha256(path).slice(0, 12)}.partial`);
  if (lstatIfPresent(partial)) rmSync(partial);
  const current = stateOnDisk(file);
  if (current !== from && current !== to) return false;
  if (after === null) {
    if (current !== null) removeWithEmptyParents(root, path);
    return true;
  }
  if (current === to) {
    if (from === to && !isLink) chmodSync(file, permissions);
    return true;
  }
  try {
    mkdirSync(dirname(file), { recursive: true });
    if (isLink) symlinkSync(saved.load(after), partial);
    else writeFileSync(partial, saved.load(after), { flag: 'wx', mode: 0o600, flush: true });
    const owner = lstatIfPresent(file) ?? lstatIfPresent(dirname(file));
    if (owner && process.getuid?.() === 0) lchownSync(partial, owner.uid, owner.gid);
    if (!isLink) chmodSync(partial, permissions);
    // Looked at once more, to leave the smallest window for an editor's save.
    if (stateOnDisk(file) !== from) return false;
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
