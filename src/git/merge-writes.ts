import { isBinary, lineEndOf, withLineEnd } from '../diff/content.ts';
import { mergeNeighbours } from '../diff/line-edits.ts';
import type { ByteStore } from '../model/byte-store.ts';
import type { FileWrite } from '../model/change.ts';
import { stateOf } from './swap.ts';
import type { TreeStore } from './tree-store.ts';

/** A three-way merge that lets edits be on neighbouring lines. Undefined when both edit one line. */
export async function mergeAround(
  store: TreeStore,
  base: Buffer,
  ours: Buffer,
  theirs: Buffer,
): Promise<Buffer | undefined> {
  if ([base, ours, theirs].some(isBinary)) return undefined;
  const merged = await store.mergeContent(base, ours, theirs);
  if (merged) return merged;
  const text = mergeNeighbours(base.toString('latin1'), ours.toString('latin1'), theirs.toString('latin1'));
  return text === undefined ? undefined : Buffer.from(text, 'latin1');
}

/**
 * `planned`, followed by the edit that `write` makes, although the file is not as `write` expects it.
 * Undefined when what was done to it in between clashes with that edit.
 */
export async function followedBy(
  store: TreeStore,
  saved: ByteStore,
  planned: FileWrite,
  write: FileWrite,
): Promise<FileWrite | undefined> {
  const current = stateOf(planned.after, planned.isLink);
  const [from, to] = [stateOf(write.before, write.wasLink), stateOf(write.after, write.isLink)];
  const hasOwnMode = planned.after !== null && !planned.isLink && planned.permissions !== write.permissionsBefore;
  const permissions = hasOwnMode ? planned.permissions : write.permissions;
  if (current === from || current === to) return { ...planned, after: write.after, isLink: write.isLink, permissions };
  if (!planned.after || !write.before || planned.isLink || write.wasLink || write.isLink) return undefined;
  if (from === to) return { ...planned, permissions };
  const [base, ours] = [saved.load(write.before), saved.load(planned.after)];
  // A checkout under `core.autocrlf` changes every line end, and is no edit.
  const converted = (content: Buffer): Buffer =>
    withLineEnd(content, lineEndOf(base) && lineEndOf(base) !== lineEndOf(ours) ? lineEndOf(ours) : undefined);
  if (write.after === null) return converted(base).equals(ours) ? { ...planned, after: null } : undefined;
  const merged = await mergeAround(store, converted(base), ours, converted(saved.load(write.after)));
  return merged && { ...planned, after: saved.save(merged), permissions };
}
