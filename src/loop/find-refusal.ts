import { type Refusal, refusalOf, type TouchedPath } from '../gate/refusal.ts';
import type { FixedFile } from '../git/fix-tree.ts';
import { findIgnored, readAttribute } from '../git/worktree.ts';
import { FILE_MODES } from '../model/change.ts';
import { isCredentialPath } from '../model/path-kinds.ts';
import { type PathMatcher, parentsOf } from '../model/paths.ts';
import type { Run } from './run.ts';

/** Gathers what the repository says about a fix's paths, and puts it to the gate, before any of it is stored. */
export async function findRefusal(
  run: Run,
  files: readonly FixedFile[],
  isWithheld: PathMatcher,
): Promise<Refusal | undefined> {
  const { steeringFiles } = run.state.plan;
  const filter = run.filter();
  const entries = await run.store.entries(run.frozen.tree);
  const touched = files.map(
    ({ path, before, after, isEncodingDamaged }): TouchedPath => ({
      path,
      modeBefore: before?.mode,
      isPrivate: filter.isPrivate(path) || (!after && isCredentialPath(path)),
      isIgnored: filter.wasIgnored(path),
      hasFilter: false,
      isOutOfReach:
        isWithheld(path) || parentsOf(path).some((folder) => entries.get(folder)?.mode === FILE_MODES.submodule),
      isEncodingDamaged,
    }),
  );
  // Git is asked only about paths that are known to lie inside the repository.
  const refusal = refusalOf(touched, steeringFiles);
  if (refusal && !refusal.mayBeKept) return refusal;
  const paths = files.map(({ path }) => path);
  const [ignored, filtered] = await Promise.all([
    findIgnored(run.repository, paths),
    readAttribute(run.repository, 'filter', paths),
  ]);
  return refusalOf(
    touched.map((each) => ({ ...each, isIgnored: ignored.has(each.path), hasFilter: filtered.has(each.path) })),
    steeringFiles,
  );
}
