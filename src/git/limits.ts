import { LappingError } from '../model/error.ts';
import { count, listSome } from '../model/text.ts';
import type { DirtyPath } from './worktree.ts';

const MAX_CHANGED_FILES = 10_000;
const MAX_UNCOMMITTED_BYTES = 100 * 1024 * 1024;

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
  const megabytes = (bytes: number): number => Math.round(bytes / 1024 / 1024);
  const total = taken.reduce((sum, entry) => sum + sizeOf(entry), 0);
  const [largest] = taken.toSorted((first, second) => sizeOf(second) - sizeOf(first));
  if (!largest || total <= MAX_UNCOMMITTED_BYTES) return;
  throw new LappingError(
    `The uncommitted change holds ${megabytes(total)} MB in ${count(taken.length, 'file')}; the limit is ` +
      `${megabytes(MAX_UNCOMMITTED_BYTES)} MB. The largest is ${largest.path} (${megabytes(sizeOf(largest))} MB).`,
    'Add stray files to .gitignore, or leave them out with `--exclude GLOB`.',
  );
}
