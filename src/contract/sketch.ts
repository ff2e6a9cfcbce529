import { changedLines } from '../diff/hunks.ts';
import { sha256, unique } from '../model/text.ts';

const SKETCH_SIZE = 100;

type Patches = readonly { path: string; patch: string }[];

function hashLines(files: Patches): string[] {
  return unique(
    files.flatMap(({ path, patch }) =>
      changedLines(patch)
        .filter(({ text }) => /\w/.test(text))
        .map(({ kind, text }) => sha256(`${path}\0${kind}\0${text.trim()}`).slice(0, 8)),
    ),
  );
}

/** A sample of a change's lines. Unlike a commit id, it survives a commit, an amend and a rebase. */
export function sketchOf(files: Patches): string[] {
  return hashLines(files).sort().slice(0, SKETCH_SIZE);
}

/** A test for whether a sketched change is still, for the most part, inside this one. */
export function containing(files: Patches): (sketch: readonly string[]) => boolean {
  const lines = new Set(hashLines(files));
  return (sketch) => sketch.length > 0 && sketch.filter((line) => lines.has(line)).length * 2 >= sketch.length;
}
