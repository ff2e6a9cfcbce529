import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../model/text.ts';
import { lstatIfPresent } from '../../process/files.ts';
import type { Run } from '../run.ts';

// When a file that the owner stashed changes again, a few hashed lines tell their old work from a mend of the builder's.

const MAX_FILES = 200;
const MAX_BYTES = 1024 * 1024;
const SAMPLED_LINES = 8;

/** For each path that is a file on disk, hashes of the lines that `tree` does not have there. */
async function newLines(run: Run, tree: string, paths: readonly string[]): Promise<Map<string, string[]>> {
  const { root } = run.repository;
  const sizes = paths.flatMap((path) => {
    const stats = lstatIfPresent(join(root, path));
    return stats?.isFile() ? { path, size: stats.size } : [];
  });
  const read = sizes
    .filter(({ size }) => size <= MAX_BYTES)
    .slice(0, MAX_FILES)
    .map(({ path }) => path);
  const texts = await run.store.readTexts(tree, read);
  const linesOf = (text: string): string[] => text.split('\n').map((line) => line.trim());
  const found = new Map<string, string[]>(sizes.map(({ path }) => [path, []]));
  for (const path of read) {
    const old = new Set(linesOf(texts.get(path) ?? ''));
    const added = linesOf(readOrNothing(join(root, path))).filter((line) => /\w/.test(line) && !old.has(line));
    found.set(
      path,
      added.map((line) => sha256(line).slice(0, 8)),
    );
  }
  return found;
}

function readOrNothing(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    // The owner's unreadable file is no part of the build, and no reason to stop it.
    return '';
  }
}

export async function sampleOwnLines(
  run: Run,
  tree: string,
  paths: readonly string[],
): Promise<Record<string, string[]>> {
  return Object.fromEntries(
    [...(await newLines(run, tree, paths))].map(([path, hashes]) => [path, hashes.slice(0, SAMPLED_LINES)]),
  );
}

/** Those of `paths` that hold at least half of their sampled lines again. */
export async function findReturned(
  run: Run,
  tree: string,
  paths: readonly string[],
  samples: ReadonlyMap<string, string[]>,
): Promise<string[]> {
  return [...(await newLines(run, tree, paths))].flatMap(([path, hashes]) => {
    const sample = samples.get(path) ?? [];
    const back = sample.filter((hash) => hashes.includes(hash)).length;
    return back > 0 && back * 2 >= sample.length ? path : [];
  });
}
