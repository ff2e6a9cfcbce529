import { diffArrays } from 'diff';

// Past this the search takes seconds, and the file has in effect been rewritten.
const MAX_EDIT_LENGTH = 2000;

/** Lines replaced by others. `start` counts from 0 in the old text. */
export interface LineEdit {
  start: number;
  removed: string[];
  added: string[];
}

/** Each line keeps its line end. */
export function splitLines(text: string): string[] {
  return text === '' ? [] : text.split(/(?<=\n)/);
}

export function endOf({ start, removed }: LineEdit): number {
  return start + removed.length;
}

export function lineEdits(before: string, after: string): LineEdit[] {
  if (before === after) return [];
  const [old, now] = [splitLines(before), splitLines(after)];
  const parts = diffArrays(old, now, { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [{ start: 0, removed: old, added: now }];
  const edits: LineEdit[] = [];
  let position = 0;
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      const last = edits.at(-1);
      const edit = last && endOf(last) === position ? last : { start: position, removed: [], added: [] };
      if (edit !== last) edits.push(edit);
      edit[added ? 'added' : 'removed'] = value;
    }
    if (!added) position += value.length;
  }
  return edits;
}

/** A three-way merge that, unlike git's, lets edits be on neighbouring lines. Undefined when both edit one line. */
export function mergeNeighbours(base: string, ours: string, theirs: string): string | undefined {
  const own = lineEdits(base, ours);
  const isShared = (edit: LineEdit): boolean => own.some((other) => JSON.stringify(other) === JSON.stringify(edit));
  const edits = [...own, ...lineEdits(base, theirs).filter((edit) => !isShared(edit))].sort(
    (first, second) => first.start - second.start || endOf(first) - endOf(second),
  );
  const lines = splitLines(base);
  let merged = '';
  let position = 0;
  for (const edit of edits) {
    merged += lines.slice(position, edit.start).join('');
    // An edit cannot follow a last line that has no line end.
    if (edit.start < position || !(merged === '' || merged.endsWith('\n'))) return undefined;
    merged += edit.added.join('');
    position = endOf(edit);
  }
  return merged + lines.slice(position).join('');
}
