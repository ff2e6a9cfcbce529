import { applyPatch, type StructuredPatchHunk, structuredPatch } from 'diff';
import { eachLine } from '../model/lines.ts';

// The search takes time by the square of this. Past it, the file has in effect been rewritten.
const MAX_EDIT_LENGTH = 4000;
export const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

export type Hunk = StructuredPatchHunk;

export interface ChangedLine {
  kind: 'added' | 'removed';
  /** In the new file for an added line, in the old one for a removed line. */
  number: number;
  text: string;
}

/** Splits git's output into one text per file. Content lines always carry a prefix, so none can look like a header. */
export function splitPatch(patch: Buffer): string[] {
  const sections: string[] = [];
  for (let start = 0; start < patch.length; ) {
    const end = patch.indexOf('\ndiff --git ', start) + 1 || patch.length;
    sections.push(patch.toString('utf8', start, end));
    start = end;
  }
  return sections;
}

export function changedLines(filePatch: string): ChangedLine[] {
  return [...eachChangedLine(filePatch)];
}

/** One at a time, since a patch can have millions. */
export function* eachChangedLine(filePatch: string): Generator<ChangedLine> {
  let next: { old: number; new: number } | undefined;
  for (const line of eachLine(filePatch)) {
    if (line.startsWith('@@ ')) {
      const [, oldStart, newStart] = HUNK_HEADER.exec(line) ?? [];
      next = newStart === undefined ? undefined : { old: Number(oldStart), new: Number(newStart) };
    } else if (!next || line.startsWith('diff --git ')) next = undefined;
    else if (line.startsWith('+')) yield { kind: 'added', number: next.new++, text: line.slice(1) };
    else if (line.startsWith('-')) yield { kind: 'removed', number: next.old++, text: line.slice(1) };
    else if (!line.startsWith('\\')) {
      next.old++;
      next.new++;
    }
  }
}

/** The patch with only these lines left as added. The others become context, and the hunks' counts are not mended. */
export function keepAddedLines(filePatch: string, isKept: (line: number) => boolean): string {
  let next: number | undefined;
  const rewrite = (line: string): string => {
    if (line.startsWith('@@ ')) next = Number(HUNK_HEADER.exec(line)?.[2]);
    else if (line.startsWith('diff --git ')) next = undefined;
    else if (next !== undefined && /^[+ ]/.test(line) && !isKept(next++)) return ` ${line.slice(1)}`;
    return line;
  };
  return filePatch.split('\n').map(rewrite).join('\n');
}

// Latin-1 maps each byte to one character, so any encoding survives the round trip.
export function hunksBetween(before: Buffer, after: Buffer): Hunk[] {
  const [old, now] = [before.toString('latin1'), after.toString('latin1')];
  const options = { context: 1, maxEditLength: MAX_EDIT_LENGTH };
  return structuredPatch('', '', old, now, '', '', options)?.hunks ?? [rewriting(old, now)];
}

function rewriting(before: string, after: string): Hunk {
  const [removed, added] = [[...eachLine(before)], [...eachLine(after)]];
  const ending = (text: string): string[] =>
    text === '' || text.endsWith('\n') ? [] : ['\\ No newline at end of file'];
  return {
    oldStart: 1,
    oldLines: removed.length,
    newStart: 1,
    newLines: added.length,
    lines: [
      ...removed.map((line) => `-${line}`),
      ...ending(before),
      ...added.map((line) => `+${line}`),
      ...ending(after),
    ],
  };
}

/** `before` with only some of the hunks from `hunksBetween` applied. */
export function applyHunks(before: Buffer, hunks: Hunk[]): Buffer | undefined {
  const patch = { oldFileName: '', newFileName: '', oldHeader: '', newHeader: '', hunks };
  const result = applyPatch(before.toString('latin1'), patch, { autoConvertLineEndings: false });
  return result === false ? undefined : Buffer.from(result, 'latin1');
}

export function formatHunk(hunk: Hunk): string {
  const header = `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`;
  return Buffer.from([header, ...hunk.lines].join('\n'), 'latin1').toString('utf8');
}
