import { parsePatch, type StructuredPatch } from 'diff';
import type { FindingReport } from '../model/report.ts';

/** Whole lines of one file, `first` to `last`, and what replaces them. */
export interface LineEdit {
  first: number;
  last: number;
  lines: string[];
}

/**
 * The findings whose patch is one replacement of lines in their own file. Part of a patch has not passed the gate,
 * so any other is left as a patch. One that several findings share goes to the first, since it applies only once.
 */
export function exactEdits(findings: readonly FindingReport[]): Map<string, LineEdit> {
  const offered = new Set<string>();
  const edits = new Map<string, LineEdit>();
  for (const { id, file, patch } of findings) {
    const edit = patch === undefined || offered.has(patch) ? undefined : toLineEdit(patch, file);
    if (patch === undefined || !edit) continue;
    offered.add(patch);
    edits.set(id, edit);
  }
  return edits;
}

function toLineEdit(patch: string, file: string): LineEdit | undefined {
  // A replacement of lines cannot say which line end to use, nor that the last line has none, nor change a mode.
  if (/\r|^(\\|old mode )/m.test(patch)) return undefined;
  const [only, ...others] = parse(patch);
  const [hunk, ...later] = only?.hunks ?? [];
  const isOwnFile = only?.oldFileName === `a/${file}` && only.newFileName === `b/${file}`;
  if (!hunk || !isOwnFile || others.length > 0 || later.length > 0) return undefined;

  const isChanged = (line: string): boolean => /^[+-]/.test(line);
  const [start, end] = [hunk.lines.findIndex(isChanged), hunk.lines.findLastIndex(isChanged) + 1];
  // An insertion has no line to replace, and one blank line reads as a deletion. Both take in a neighbour.
  const spans = [
    [start, end],
    [start - 1, end],
    [start, end + 1],
  ] as const;
  for (const [from, to] of spans) {
    const span = from < 0 ? [] : hunk.lines.slice(from, to);
    const replaced = span.filter((line) => !line.startsWith('+')).length;
    const lines = span.filter((line) => !line.startsWith('-')).map((line) => line.slice(1));
    const first = hunk.oldStart + from;
    if (replaced > 0 && !(lines.length === 1 && lines[0] === '')) return { first, last: first + replaced - 1, lines };
  }
  return undefined;
}

function parse(patch: string): StructuredPatch[] {
  try {
    return parsePatch(patch);
  } catch {
    return [];
  }
}
