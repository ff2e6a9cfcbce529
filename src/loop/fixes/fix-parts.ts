import { isBinary } from '../../diff/content.ts';
import { applyHunks, formatHunk, hunksBetween } from '../../diff/hunks.ts';
import { replay } from '../../git/replay.ts';
import { FILE_MODES, type PathChange, type TreeEntry } from '../../model/change.ts';
import type { Fix } from '../../model/fix.ts';
import { findingsWithIds, type LandedFix } from '../../model/state.ts';
import { unique } from '../../model/text.ts';
import { type FixPart, type Piece, splitByFinding } from '../../triage/attribute.ts';
import type { ShownFix } from '../asker.ts';
import type { Run } from '../run.ts';

export interface ShownPart extends FixPart, ShownFix {
  fix: LandedFix;
}

/** The fixes that are in no commit yet, each beside its finding, in the order they landed. */
export async function listFixParts(run: Run): Promise<ShownPart[]> {
  const parts: ShownPart[] = [];
  for (const fix of run.state.fixes.filter(({ isCommitted }) => !isCommitted)) {
    const { pieces, summaries } = await listPieces(run, fix.from, fix.to);
    for (const part of splitByFinding(pieces, findingsWithIds(run.state, fix.ids), fix.filesById)) {
      // A part that was taken back earlier is no longer in the tree.
      if (part.findings.every(({ id }) => fix.takenBack.includes(id))) continue;
      const owned = pieces.filter((piece) => part.pieces.includes(piece));
      const lines = unique(owned.map(({ path }) => path)).flatMap((path) => [
        `--- ${path}`,
        ...owned
          .filter((piece) => piece.path === path)
          .map(({ hunk }) => (hunk ? formatHunk(hunk) : summaries.get(path))),
      ]);
      parts.push({ ...part, fix, patch: lines.join('\n') });
    }
  }
  return parts;
}

/** A patch in pieces, with a description of each file that cannot be split. */
export async function listPieces(
  run: Run,
  from: string,
  to: string,
): Promise<{ pieces: Piece[]; summaries: Map<string, string> }> {
  const pieces: Piece[] = [];
  const summaries = new Map<string, string>();
  const changes = await run.store.changes(from, to);
  const contentOf = await readContents(run, changes);
  for (const change of changes) {
    const [before, after] = [contentOf(change.before), contentOf(change.after)];
    const hunks = isBinary(before) || isBinary(after) ? [] : hunksBetween(before, after);
    const whole = describeWholeChange(change) ?? (hunks.length === 0 ? 'binary content' : undefined);
    if (whole) summaries.set(change.path, [`(${whole})`, ...hunks.map(formatHunk)].join('\n'));
    pieces.push(...(whole ? [{ path: change.path }] : hunks.map((hunk) => ({ path: change.path, hunk }))));
  }
  return { pieces, summaries };
}

async function readContents(run: Run, changes: readonly PathChange[]): Promise<(entry: TreeEntry | null) => Buffer> {
  const entries = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const contents = await run.store.readMany(
    entries.flatMap(({ mode, id }) => (mode === FILE_MODES.submodule ? [] : id)),
  );
  return (entry) => (entry && contents.get(entry.id)) ?? Buffer.alloc(0);
}

function describeWholeChange({ before, after }: PathChange): string | undefined {
  if (!before || !after) return after ? 'new file' : 'deleted';
  return before.mode === after.mode ? undefined : `mode ${before.mode} to ${after.mode}`;
}

/** The current tree without some parts, or the path where later edits build on one of them. */
export async function treeWithout(
  run: Run,
  dropped: readonly ShownPart[],
): Promise<{ tree: string } | { conflict: string }> {
  const { store } = run;
  let { tree } = run.frozen;
  for (const fix of unique(dropped.map((part) => part.fix)).reverse()) {
    const pieces = dropped.filter((part) => part.fix === fix).flatMap((part) => part.pieces);
    const rest = await withoutPieces(run, fix, pieces);
    if ('conflict' in rest) return rest;
    const replayed = await replay(store, fix.to, rest.tree, tree);
    if (replayed.conflicts[0] !== undefined) return { conflict: replayed.conflicts[0] };
    tree = replayed.tree;
  }
  return { tree };
}

/** The tree that a fix would have made without some of its pieces. */
export async function withoutPieces(
  run: Run,
  fix: Fix,
  pieces: readonly Piece[],
): Promise<{ tree: string } | { conflict: string }> {
  const { store } = run;
  const edits = new Map<string, TreeEntry | null>();
  const changes = await store.changes(fix.from, fix.to);
  const contentOf = await readContents(run, changes);
  for (const { path, before, after } of changes) {
    const gone = pieces.filter((piece) => piece.path === path);
    if (gone.length === 0) continue;
    if (!before || !after || gone.some(({ hunk }) => !hunk)) {
      edits.set(path, before);
      continue;
    }
    const original = contentOf(before);
    const kept = hunksBetween(original, contentOf(after)).filter(
      ({ oldStart }) => !gone.some(({ hunk }) => hunk?.oldStart === oldStart),
    );
    const content = applyHunks(original, kept);
    if (!content) return { conflict: path };
    edits.set(path, { mode: after.mode, id: await store.write(content) });
  }
  return { tree: await store.edit(fix.to, edits) };
}
