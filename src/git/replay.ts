import { isRegularFile, type PathChange, type TreeEntry } from '../model/change.ts';
import type { TreeStore } from './tree-store.ts';

/** Applies the difference between two trees to a third. Conflicting paths keep the third's content. */
export async function replay(
  store: TreeStore,
  from: string,
  to: string,
  onto: string,
): Promise<{ tree: string; conflicts: string[] }> {
  if (from === onto) return { tree: to, conflicts: [] };
  return replayChanges(store, await store.changes(from, to), onto);
}

export async function replayChanges(
  store: TreeStore,
  changes: readonly PathChange[],
  onto: string,
): Promise<{ tree: string; conflicts: string[] }> {
  const current = await store.entries(onto);
  const edits = new Map<string, TreeEntry | null>();
  const conflicts: string[] = [];
  for (const change of changes) {
    const merged = await mergeEntry(store, change, current.get(change.path) ?? null);
    if (merged === undefined) conflicts.push(change.path);
    else edits.set(change.path, merged);
  }
  return { tree: await store.edit(onto, edits), conflicts };
}

async function mergeEntry(
  store: TreeStore,
  { before, after }: PathChange,
  ours: TreeEntry | null,
): Promise<TreeEntry | null | undefined> {
  if (isSameEntry(ours, before) || isSameEntry(ours, after)) return after;
  if (!ours || !before || !after || ![ours, before, after].every(isRegularFile)) return undefined;
  const merged = await store.mergeContent(
    await store.read(before.id),
    await store.read(ours.id),
    await store.read(after.id),
  );
  return merged && { mode: after.mode === before.mode ? ours.mode : after.mode, id: await store.write(merged) };
}

function isSameEntry(first: TreeEntry | null, second: TreeEntry | null): boolean {
  return first?.id === second?.id && first?.mode === second?.mode;
}
