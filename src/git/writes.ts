import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { ByteStore } from '../model/byte-store.ts';
import type { FileWrite } from '../model/change.ts';
import { lstatIfPresent } from '../process/files.ts';
import { Swap, stateOf, stateOnDisk } from './swap.ts';

/** Deletions go first, so that a folder can take the place of a file, or the reverse. */
export function inWritingOrder(writes: readonly FileWrite[]): FileWrite[] {
  return writes.toSorted((first, second) => Number(first.after !== null) - Number(second.after !== null));
}

export function inverted({
  path,
  before,
  after,
  permissions,
  permissionsBefore,
  wasLink,
  isLink,
}: FileWrite): FileWrite {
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

/** One write for two that follow each other. Undefined when the file was edited between them. */
export function joined(first: FileWrite, second: FileWrite): FileWrite | undefined {
  if (stateOf(first.after, first.isLink) !== stateOf(second.before, second.wasLink)) return undefined;
  return { ...second, before: first.before, permissionsBefore: first.permissionsBefore, wasLink: first.wasLink };
}

export function changesNothing({ before, after, wasLink, isLink, permissions, permissionsBefore }: FileWrite): boolean {
  const isSameContent = stateOf(before, wasLink) === stateOf(after, isLink);
  return isSameContent && (after === null || isLink === true || permissions === permissionsBefore);
}

/** The writes that put back, byte for byte, what these landings replaced. Undefined when a file was edited between two. */
export function invertLandings(landings: readonly (readonly FileWrite[])[]): FileWrite[] | undefined {
  const whole = new Map<string, FileWrite>();
  for (const write of landings.flat()) {
    const earlier = whole.get(write.path);
    const both = earlier ? joined(earlier, write) : write;
    if (!both) return undefined;
    whole.set(write.path, both);
  }
  return inWritingOrder([...whole.values()].map(inverted));
}

export function holdsExpectedBytes(root: string, writes: readonly FileWrite[]): boolean {
  return writes.every(({ path, before, wasLink }) => stateOnDisk(root, path) === stateOf(before, wasLink));
}

export function isWritten(root: string, write: FileWrite): boolean {
  const isModeOnly = stateOf(write.before, write.wasLink) === stateOf(write.after, write.isLink);
  const mode = (lstatIfPresent(join(root, write.path))?.mode ?? 0) & 0o7777;
  return holdsExpectedBytes(root, [inverted(write)]) && (!isModeOnly || mode === write.permissions);
}

/** A write that leaves a path as it is now, with its bytes saved. Undefined for what is neither a file nor a link. */
export function asOnDisk(root: string, saved: ByteStore, path: string): FileWrite | undefined {
  const file = join(root, path);
  if (stateOnDisk(root, path) === null) return { path, before: null, after: null, permissions: 0 };
  const stats = lstatIfPresent(file);
  const isLink = stats?.isSymbolicLink() || undefined;
  if (!stats || !(isLink || stats.isFile())) return undefined;
  const hash = saved.save(isLink ? readlinkSync(file, 'buffer') : readFileSync(file));
  const permissions = stats.mode & 0o7777;
  return { path, before: hash, after: hash, permissionsBefore: permissions, permissions, wasLink: isLink, isLink };
}

/**
 * Carries out the writes, all or none. Safe to repeat after a crash: a path that already holds its new
 * bytes is passed over. Returns the path that held something unexpected, if one did.
 */
export function applyWrites(root: string, saved: ByteStore, writes: readonly FileWrite[]): string | undefined {
  const swaps = writes.map((write) => new Swap(root, saved, write));
  let isDone = false;
  try {
    tidyWrites(root, saved, writes);
    // All that takes room is written before any file is replaced, so a full disk leaves the tree as it was.
    const clash = swaps.find((swap) => !swap.prepare()) ?? swaps.find((swap) => !swap.complete());
    isDone = clash === undefined;
    return clash?.path;
  } finally {
    tidyWrites(root, saved, writes);
    if (!isDone) takeBackWrites(root, saved, writes);
  }
}

/** Removes the temporary files of these writes, also those that a killed run left. */
export function tidyWrites(root: string, saved: ByteStore, writes: readonly FileWrite[]): void {
  for (const write of writes) new Swap(root, saved, write).tidy();
}

/** Puts back every path that holds what these writes gave it, and leaves the others alone. */
export function takeBackWrites(root: string, saved: ByteStore, writes: readonly FileWrite[]): void {
  for (const write of writes.toReversed()) {
    const swap = new Swap(root, saved, inverted(write));
    try {
      swap.tidy();
      if (swap.prepare()) swap.complete();
    } finally {
      swap.tidy();
    }
  }
}
