import { SNIFF_BYTES } from '../../diff/content.ts';
import { keepToMaxFiles } from '../../diff/max-files.ts';
import { diffOf, endOf, textOf } from '../../diff/patch/known-lines.ts';
import type { PatchedFile } from '../../diff/patch/net-change.ts';
import { hasText, reasonForBinary, reasonToSkip } from '../../git/classify.ts';
import { refuseTooManyFiles } from '../../git/limits.ts';
import { createPathFilter, isChosen, matchNamed } from '../../git/path-filter.ts';
import type { Repository } from '../../git/repository.ts';
import { readAttribute } from '../../git/worktree.ts';
import { FILE_MODES, NOTHING_SET_ASIDE, type SkippedFile } from '../../model/change.ts';
import { LappingError } from '../../model/error.ts';
import { isCredentialPath } from '../../model/path-kinds.ts';
import type { Plan } from '../../model/plan.ts';
import { listSome } from '../../model/text.ts';

/** The lines before a hunk are laid out as blank ones, so a forged line number could take any amount of memory. */
const MAX_LINES_LAID_OUT = 10_000_000;

/** A file of a patch, as the rules read it. */
export interface PatchText {
  path: string;
  /** The new file. Unless the patch creates it, the lines outside its hunks are blank. */
  text: string;
  patch: string;
  isPartial: boolean;
  isLink: boolean;
}

export interface SortedPatch {
  files: PatchText[];
  /** Not reviewed, and still scanned for secrets and conflict markers. */
  unreviewedText: PatchText[];
  skipped: SkippedFile[];
  /** Every chosen path, private ones too. */
  paths: string[];
}

/** Sorts a patch's files as `findReviewable` sorts those of two trees. */
export async function sortPatch(
  all: readonly PatchedFile[],
  plan: Plan,
  repository?: Repository,
): Promise<SortedPatch> {
  refuseUnmatchedPaths(all, plan.selection.paths);
  const filter = createPathFilter(plan.selection, plan.private, NOTHING_SET_ASIDE);
  const paths = all.flatMap(({ path }) => (isChosen(filter, path) ? path : []));
  refuseTooManyFiles(paths);
  const marked = repository && (await readAttribute(repository, 'linguist-generated', paths));
  const sorted: SortedPatch = { files: [], unreviewedText: [], skipped: [], paths };
  let room = MAX_LINES_LAID_OUT;
  const reasonByName = ({
    path,
    earlierPaths,
    isDeleted,
    isBinary,
    mode,
    lines,
  }: PatchedFile): SkippedFile['reason'] | undefined => {
    if ([path, ...earlierPaths].some(filter.isPrivate) || (isDeleted && isCredentialPath(path))) return 'private';
    if (filter.isExcluded(path)) return 'excluded';
    if (mode === FILE_MODES.submodule) return 'submodule';
    if (isBinary) return reasonForBinary(path);
    return endOf(lines) > room ? 'oversized' : undefined;
  };

  for (const file of all.filter(({ path }) => filter.isNamed(path))) {
    const { path, lines } = file;
    let reason = reasonByName(file);
    if (reason === undefined) {
      room -= endOf(lines);
      const text = textOf(lines);
      const start = Buffer.from(text.slice(0, SNIFF_BYTES));
      reason = reasonToSkip(path, start, Buffer.byteLength(text), marked?.has(path) ?? false);
      const read = {
        path,
        text,
        patch: diffOf(lines),
        isPartial: !file.isNew,
        isLink: file.mode === FILE_MODES.symlink,
      };
      if (hasText(reason)) (reason ? sorted.unreviewedText : sorted.files).push(read);
    }
    if (reason) sorted.skipped.push({ path, reason });
  }
  return keepToMaxFiles(sorted, plan.selection.maxFiles);
}

/** A mistyped path must not read as "no change". */
function refuseUnmatchedPaths(files: readonly PatchedFile[], named: readonly string[]): void {
  const paths = files.map(({ path }) => path);
  const unmatched = paths.length === 0 ? [] : named.filter((path) => !paths.some(matchNamed([path])));
  if (unmatched.length === 0) return;
  throw new LappingError(
    `No file in the patch matches ${listSome(unmatched)}.`,
    `Check the spelling. The patch has ${listSome(paths)}.`,
  );
}
