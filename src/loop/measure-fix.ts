import { pathsIn } from '../contract/terms.ts';
import { isBinary } from '../diff/content.ts';
import { changedLines } from '../diff/hunks.ts';
import { refusalOf, type Stretch, stretchOf, type TouchedPath } from '../gate/gate.ts';
import type { FixedFile } from '../git/fix-tree.ts';
import { diffFiles, type FileDiff } from '../git/reviewable.ts';
import { findIgnored, readAttribute } from '../git/worktree.ts';
import { FILE_MODES } from '../model/change.ts';
import { isCredentialPath } from '../model/path-kinds.ts';
import { type PathMatcher, parentsOf } from '../model/paths.ts';
import type { Run } from './run.ts';
import { secretsIn } from './steps/scan-secrets.ts';

/** Gathers what the repository says about a fix's paths, and puts it to the gate, before any of it is stored. */
export async function findRefusal(
  run: Run,
  files: readonly FixedFile[],
  isWithheld: PathMatcher,
): Promise<string | undefined> {
  const { steeringFiles } = run.state.plan;
  const filter = run.filter();
  const entries = await run.store.entries(run.frozen.tree);
  const touched = files.map(
    ({ path, before, after, isEncodingDamaged }): TouchedPath => ({
      path,
      modeBefore: before?.mode,
      modeAfter: after?.mode,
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
  if (refusal) return refusal;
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

export interface Measurement {
  paths: string[];
  refusal?: string;
  stretch?: Stretch;
}

/** Measures the step from the current tree to `to` against the contract. */
export async function measureFix(run: Run, to: string): Promise<Measurement> {
  const { tree, unfixedTree, change } = run.frozen;
  const [diffs, earlier] = await Promise.all([
    diffFiles(run.store, tree, to, { renames: false }),
    diffFiles(run.store, unfixedTree, tree, { renames: false }),
  ]);
  const paths = diffs.map(({ path }) => path);
  const [secret] = await secretsIn(
    run,
    diffs.filter(({ patch }) => !isBinary(Buffer.from(patch))),
    to,
    { honourWaivers: false },
  );
  if (secret) return { paths, refusal: `it adds a likely secret at ${secret.path}:${secret.line}` };
  const { contract } = run.state;
  const stretch = stretchOf(linesByPath(diffs), linesByPath(earlier), {
    changedPaths: change.paths,
    inScope: pathsIn(contract?.terms.inScope ?? []),
    nonGoals: pathsIn(contract?.terms.nonGoals ?? []),
    widenedBy: contract?.widenedBy ?? [],
    isExcluded: run.filter().isExcluded,
  });
  return { paths, stretch };
}

function linesByPath(diffs: readonly FileDiff[]): Map<string, number> {
  return new Map(diffs.map(({ path, patch }) => [path, changedLines(patch).length]));
}
