import { createPathFilter } from '../../git/path-filter.ts';
import { readPendingCommit } from '../../git/pending-commit.ts';
import type { Repository } from '../../git/repository.ts';
import type { FileDiff } from '../../git/reviewable.ts';
import { TreeStore } from '../../git/tree-store.ts';
import { createWorkDirectory, removeWorkDirectory } from '../../journal/work-directory.ts';
import { FILE_MODES, NOTHING_SET_ASIDE } from '../../model/change.ts';
import type { Plan } from '../../model/plan.ts';
import { count } from '../../model/text.ts';
import { type PatchReview, reviewSorted } from './review-patch.ts';
import type { PatchText } from './sort-patch.ts';

/** Runs the rules on the commit under way. It stores nothing, so it never takes the place of the user's last run. */
export async function reviewPendingCommit(repository: Repository, plan: Plan): Promise<PatchReview> {
  const directory = await createWorkDirectory(repository.root);
  try {
    const store = new TreeStore(repository, directory);
    const pending = await readPendingCommit(store, createPathFilter(plan.selection, plan.private, NOTHING_SET_ASIDE));
    const withTexts = async (files: readonly FileDiff[]): Promise<PatchText[]> => {
      const texts = await store.readTexts(
        pending.tree,
        files.map(({ path }) => path),
      );
      return files.map(({ path, patch, after }) => ({
        path,
        patch,
        text: texts.get(path) ?? '',
        isPartial: false,
        isLink: after?.mode === FILE_MODES.symlink,
      }));
    };
    const [files, unreviewedText] = await Promise.all([withTexts(pending.files), withTexts(pending.unreviewedText)]);
    const sorted = { ...pending, files, unreviewedText };
    return await reviewSorted(sorted, plan, count(files.length, 'file'));
  } finally {
    removeWorkDirectory(directory, { isLarge: false });
  }
}
