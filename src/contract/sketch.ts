import { eachChangedLine } from '../diff/hunks.ts';
import { sha256, unique } from '../model/text.ts';

const SKETCH_SIZE = 100;
const MOST_LINES_SAMPLED = 100_000;

type Patches = readonly { path: string; patch: string }[];

function* hashLines(files: Patches, linesPerFile = Number.POSITIVE_INFINITY): Generator<string> {
  for (const { path, patch } of files) {
    let room = linesPerFile;
    for (const { kind, text } of eachChangedLine(patch)) {
      if (!/\w/.test(text)) continue;
      yield sha256(`${path}\0${kind}\0${text.trim()}`).slice(0, 8);
      if (--room <= 0) break;
    }
  }
}

/** A sample of a change's lines. Unlike a commit id, it survives a commit, an amend and a rebase. */
export function sketchOf(files: Patches): string[] {
  return unique(hashLines(files, MOST_LINES_SAMPLED / files.length))
    .sort()
    .slice(0, SKETCH_SIZE);
}

/** A test for whether a sketched change is still, for the most part, inside this one. */
export function containing(files: Patches): (sketch: readonly string[]) => boolean {
  // Hashed on first use, and kept as numbers: a large change has millions of lines.
  const lines: number[] = [];
  const toNumber = (hash: string): number => Number.parseInt(hash, 16) | 0;
  return (sketch) => {
    if (lines.length === 0) for (const hash of hashLines(files)) lines.push(toNumber(hash));
    const missing = new Set(sketch.map(toNumber));
    for (const line of lines) missing.delete(line);
    return sketch.length > 0 && missing.size * 2 <= sketch.length;
  };
}
