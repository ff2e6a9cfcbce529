import { applyPatch, parsePatch, type StructuredPatchHunk, structuredPatch } from 'diff';

export type Hunk = StructuredPatchHunk;

export interface ChangedLine {
  kind: 'added' | 'removed';
  /** In the new file for an added line, in the old one for a removed line. */
  number: number;
  text: string;
}

/** Splits git's output into one text per file. Content lines always carry a prefix, so none can look like a header. */
export function splitPatch(patch: string): string[] {
  return patch === '' ? [] : patch.split(/(?<=\n)(?=diff --git )/);
}

export function changedLines(filePatch: string): ChangedLine[] {
  return parsePatch(filePatch)
    .flatMap((file) => file.hunks)
    .flatMap(linesOfHunk);
}

function linesOfHunk(hunk: Hunk): ChangedLine[] {
  const lines: ChangedLine[] = [];
  let { oldStart: oldNumber, newStart: newNumber } = hunk;
  for (const line of hunk.lines) {
    if (line.startsWith('+')) lines.push({ kind: 'added', number: newNumber++, text: line.slice(1) });
    else if (line.startsWith('-')) lines.push({ kind: 'removed', number: oldNumber++, text: line.slice(1) });
    else if (!line.startsWith('\\')) {
      oldNumber++;
      newNumber++;
    }
  }
  return lines;
}

// Latin-1 maps each byte to one character, so any encoding survives the round trip.
export function hunksBetween(before: Buffer, after: Buffer): Hunk[] {
  return structuredPatch('', '', before.toString('latin1'), after.toString('latin1'), '', '', { context: 1 }).hunks;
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
