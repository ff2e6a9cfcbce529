import { isVendorSetupPath } from '../../agents/registry.ts';
import { type Refusal, refusalOf, type TouchedPath } from '../../gate/refusal.ts';
import type { FixedFile } from '../../git/fix-tree.ts';
import { findIgnored, readAttribute } from '../../git/worktree.ts';
import { FILE_MODES } from '../../model/change.ts';
import { isCredentialPath } from '../../model/path-kinds.ts';
import { type PathMatcher, parentsOf } from '../../model/paths.ts';
import type { Run } from '../run.ts';

/** Gathers what the repository says about a fix's paths, and puts it to the gate, before any of it is stored. */
export async function findRefusal(
  run: Run,
  files: readonly FixedFile[],
  isWithheld: PathMatcher,
): Promise<Refusal | undefined> {
  return refusalOf(await describeTouched(run, files, isWithheld), run.state.plan.steeringFiles);
}

export async function describeTouched(
  run: Run,
  files: readonly FixedFile[],
  isWithheld: PathMatcher,
): Promise<TouchedPath[]> {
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
      isVendorSetup: isVendorSetupPath(path),
    }),
  );
  // Git is asked only about paths that are known to lie inside the repository.
  const paths = touched.flatMap((each) => (refusalOf([each], [])?.mayBeKept === false ? [] : each.path));
  if (paths.length === 0) return touched;
  const [ignored, filtered] = await Promise.all([
    findIgnored(run.repository, paths),
    readAttribute(run.repository, 'filter', paths),
  ]);
  return touched.map((each) => ({
    ...each,
    isIgnored: each.isIgnored || ignored.has(each.path),
    hasFilter: filtered.has(each.path),
  }));
}
