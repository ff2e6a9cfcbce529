import { changedLines } from '../../diff/hunks.ts';
import { classify } from '../../git/classify.ts';
import type { FileDiff } from '../../git/reviewable.ts';
import type { Run } from '../run.ts';

/** Once landed, such a fix would take code out of every later round and rule, and their silence would read as clean. */
export async function findHiddenFile(run: Run, diffs: readonly FileDiff[]): Promise<string | undefined> {
  const marking = diffs.find(
    ({ path, patch }) =>
      /(^|\/)\.gitattributes$/.test(path) &&
      changedLines(patch).some(({ text }) => text.includes('linguist-generated')),
  );
  if (marking) return `it changes which files ${marking.path} marks as generated, and so what reviewers see`;

  const { attributes } = run.filter();
  const written = diffs.filter(({ after }) => after);
  const now = await classify(run.store, written, attributes);
  const skipped = written.filter(({ path }) =>
    ['generated', 'unreadable', 'oversized', 'binary'].includes(now.get(path) ?? ''),
  );
  if (skipped.length === 0) return undefined;
  const oldSides = skipped.flatMap((diff) => (diff.before ? { ...diff, after: null } : []));
  const earlier = await classify(run.store, oldSides, attributes);
  // A new image or fixture hides no code.
  const hidden = skipped.find(({ path, before }) => (before ? !earlier.has(path) : now.get(path) !== 'binary'));
  return hidden && `it makes ${hidden.path} count as ${now.get(hidden.path)}, so that no reviewer would see it`;
}
