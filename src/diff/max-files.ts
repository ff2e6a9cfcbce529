import type { SkippedFile } from '../model/change.ts';
import { isCompanionPath, isSourcePath, isTestPath } from '../model/path-kinds.ts';
import { eachChangedLine } from './hunks.ts';

interface PatchedFile {
  path: string;
  patch: string;
}

interface SortedFiles<File> {
  files: File[];
  unreviewedText: File[];
  skipped: SkippedFile[];
}

/** Keeps the files that most need a review. The rest stay among the text that the secret scan covers. */
export function keepToMaxFiles<Sorted extends SortedFiles<PatchedFile>>(
  sorted: Sorted,
  maxFiles = Number.POSITIVE_INFINITY,
): Sorted {
  const { files, unreviewedText, skipped } = sorted;
  if (files.length <= maxFiles) return sorted;
  const ranked = files.map((file) => ({ file, rank: rankOf(file) })).sort((first, second) => first.rank - second.rank);
  const kept = new Set(ranked.slice(0, maxFiles).map(({ file }) => file));
  const cut = files.filter((file) => !kept.has(file));
  return {
    ...sorted,
    files: files.filter((file) => kept.has(file)),
    unreviewedText: [...unreviewedText, ...cut],
    skipped: [...skipped, ...cut.map(({ path }) => ({ path, reason: 'max-files' }))],
  };
}

/** Source, then the likes of configuration, then tests, then docs. A file with no changed line comes last of all. */
function rankOf({ path, patch }: PatchedFile): number {
  if (eachChangedLine(patch).next().done) return 4;
  if (isCompanionPath(path)) return 3;
  if (isTestPath(path)) return 2;
  return isSourcePath(path) ? 0 : 1;
}
