import type { PathChange } from '../model/change.ts';
import { sha256, unique } from '../model/text.ts';
import { endOf, type LineEdit, lineEdits, splitLines } from './line-edits.ts';

// Receipts store these hashes, so any change to what goes into them needs a new receipt version.

/**
 * The fewest lines around an edit, for each of two fingerprints. The first outlasts a rebase over an edit close by;
 * the second, one that brings lines like those next to the edit.
 */
const LEAST_CONTEXT = [1, 3];
/** Each edit is looked for in the whole file. */
const MAX_SEARCHED_BYTES = 256 * 1024 * 1024;
const HASH_LENGTH = 32;

/** A file before and after, as Latin-1, which keeps every byte. */
export interface Texts {
  before: string;
  after: string;
}

/** What one file adds to each fingerprint. Without its texts, it is known by its exact content on both sides. */
export function describeFileChange({ path, oldPath, before, after }: PathChange, texts?: Texts): string[] {
  const modes = before?.mode === after?.mode ? null : [before?.mode, after?.mode];
  const ids = before?.id === after?.id ? null : [before?.id, after?.id];
  const placed = texts && placeEdits(texts);
  return LEAST_CONTEXT.map((_, index) => sha256(JSON.stringify([oldPath, path, modes, placed?.[index] ?? ids])));
}

/** Of a whole change, from `describeFileChange` of each file. */
export function fingerprintsOfChange(files: readonly string[][]): string[] {
  const hashes = LEAST_CONTEXT.map((_, index) => files.map((file) => file[index]).sort());
  return unique(hashes.map((each) => sha256(each.join('')).slice(0, HASH_LENGTH)));
}

/** Each edit with enough of the lines around it to fit only one place in the old file. Line numbers would not outlast a rebase. */
function placeEdits({ before, after }: Texts): string[][] | undefined {
  const edits = lineEdits(before, after);
  if (edits.length * before.length > MAX_SEARCHED_BYTES) return undefined;
  // The file's two ends count as lines.
  const lines = ['\0\n', ...splitLines(before), '\0'];
  const text = lines.join('');
  const place = (edit: LineEdit, context: number): string => {
    const [start, end] = [edit.start + 1, endOf(edit) + 1];
    const above = (start > context ? '\n' : '') + lines.slice(Math.max(0, start - context), start).join('');
    const [removed, below] = [edit.removed.join(''), lines.slice(end, end + context).join('')];
    const window = above + removed + below;
    if (text.includes(window, text.indexOf(window) + 1)) return place(edit, context < 4 ? context + 1 : context * 2);
    return sha256(JSON.stringify([above, removed, edit.added.join(''), below]));
  };
  return LEAST_CONTEXT.map((context) => edits.map((edit) => place(edit, context)));
}
