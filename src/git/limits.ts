import { LappingError } from '../model/error.ts';
import { count, listSome } from '../model/text.ts';
import type { DirtyPath } from './worktree.ts';

const MB = 1024 * 1024;
export const MAX_CHANGED_FILES = 10_000;
const MAX_UNCOMMITTED_BYTES = 100 * MB;
export const MAX_DIFF_BYTES = 100 * MB;
/** The old and the new version of every changed text file, which are read whole however small the diff is. */
const MAX_CHANGED_TEXT_BYTES = 256 * MB;
/** The files that one fix edits, whole. */
export const MAX_FIX_BYTES = 64 * MB;
/** The edited files that are saved before commit hooks run. */
export const MAX_SAVED_BYTES = 100 * MB;
/** Millions of tokens: no model reads that much of one file, and no person wrote it. */
export const MAX_TEXT_FILE_BYTES = 16 * MB;
/** Git inflates a file whole to show its first bytes, so a larger one is not even told from text. */
export const MAX_SNIFFED_FILE_BYTES = 128 * MB;

const NARROW_THE_CHANGE =
  'Review it in parts with `-- PATH...`, leave files out with `--exclude GLOB`, or choose a nearer `--base`.';

export function megabytes(bytes: number): number {
  return Math.ceil(bytes / MB);
}

export function refuseUnreadableNames(paths: readonly string[]): void {
  const unreadable = paths.filter((path) => path.includes('\uFFFD'));
  if (unreadable.length === 0) return;
  throw new LappingError(
    `These file names are not valid UTF-8: ${listSome(unreadable)}.`,
    'Rename them, or commit them separately and review the rest with `--base`.',
  );
}

export function refuseTooManyFiles(paths: readonly string[]): void {
  if (paths.length <= MAX_CHANGED_FILES) return;
  throw new LappingError(
    `The change touches ${paths.length} files (such as ${listSome(paths, 2)}); the limit is ${MAX_CHANGED_FILES}.`,
    'Ignore or `--exclude` what is not part of it, or choose a nearer `--base`.',
  );
}

export function refuseWhatCannotBeFrozen(taken: readonly DirtyPath[]): void {
  const paths = taken.map(({ path }) => path);
  refuseTooManyFiles(paths);
  refuseUnreadableNames(paths);
  const sizeOf = ({ stats }: DirtyPath): number => stats?.size ?? 0;
  const total = taken.reduce((sum, entry) => sum + sizeOf(entry), 0);
  const [largest] = taken.toSorted((first, second) => sizeOf(second) - sizeOf(first));
  if (!largest || total <= MAX_UNCOMMITTED_BYTES) return;
  throw new LappingError(
    `The uncommitted change holds ${megabytes(total)} MB in ${count(taken.length, 'file')}; the limit is ` +
      `${megabytes(MAX_UNCOMMITTED_BYTES)} MB. The largest is ${largest.path} (${megabytes(sizeOf(largest))} MB).`,
    'Add stray files to .gitignore, or leave them out with `--exclude GLOB`.',
  );
}

export class DiffTooLarge extends LappingError {}

/** Both are called as the bytes are counted, so that nothing past the limit is read. */
export function refuseLargeDiff(bytes: number): void {
  if (bytes <= MAX_DIFF_BYTES) return;
  throw new DiffTooLarge(`The diff is larger than the limit of ${megabytes(MAX_DIFF_BYTES)} MB.`, NARROW_THE_CHANGE);
}

export function refuseTooMuchText(bytes: number): void {
  if (bytes <= MAX_CHANGED_TEXT_BYTES) return;
  throw new DiffTooLarge(
    `The changed text files, old and new versions together, are larger than the limit of ${megabytes(MAX_CHANGED_TEXT_BYTES)} MB.`,
    NARROW_THE_CHANGE,
  );
}
