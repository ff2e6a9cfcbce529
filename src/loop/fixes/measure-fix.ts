import { pathsIn } from '../../contract/terms.ts';
import { bytesOf, sizeOf } from '../../diff/size.ts';
import type { Bounds, FixFacts } from '../../gate/gate.ts';
import { resolveLink } from '../../gate/links.ts';
import type { Revision } from '../../gate/rework.ts';
import type { Scope } from '../../gate/scope.ts';
import { MAX_CHANGED_FILES, MAX_DIFF_BYTES, megabytes } from '../../git/limits.ts';
import { diffFiles, type FileDiff } from '../../git/reviewable.ts';
import { openSourceTree } from '../../git/source-tree.ts';
import type { Breach } from '../../model/breach.ts';
import { openUnit, ownersWords } from '../../model/build-state.ts';
import { FILE_MODES, type TreeEntry } from '../../model/change.ts';
import type { Fix } from '../../model/fix.ts';
import { linesOf } from '../../model/size.ts';
import type { LandedFix } from '../../model/state.ts';
import { listSome } from '../../model/text.ts';
import { maskWithin } from '../../rules/mask.ts';
import type { Run } from '../run.ts';
import { findHiddenFile } from './hidden-by-fix.ts';
import { findBrokenRule } from './rules-on-fix.ts';

export interface Measurement {
  fix: Omit<Fix, 'ids' | 'filesById'>;
  breaches: Breach[];
  /** Why an agent may not make this fix, whatever the user widens. */
  refusal?: string;
}

/** Gathers the facts about the step from one tree to another, and puts them to the gate. */
export async function measureFix(run: Run, from: string, to: string): Promise<Measurement> {
  const { store, state } = run;
  const [diffs, earlierDiffs] = await Promise.all([
    diffFiles(store, from, to, { renames: false }),
    diffFiles(store, run.frozen.unfixedTree, from, { renames: false }),
  ]);
  const paths = diffs.map(({ path }) => path);
  // A moved file is as large as what changed in it.
  const mayHaveMoved = diffs.some(({ before }) => !before) && diffs.some(({ after }) => !after);
  const size = sizeOf(mayHaveMoved ? await diffFiles(store, from, to) : diffs);
  const round = state.stages.reduce((sum, { rounds }) => sum + rounds.length, 0);
  const earlier = state.fixes.filter(({ ids, takenBack }) => takenBack.length === 0 || takenBack.length < ids.length);
  const links = await followLinks(run, diffs, from, to);

  const open = (tree: string): ReturnType<typeof openSourceTree> => openSourceTree(store, tree, run.absentPaths);
  const [base, before, after] = await Promise.all([
    store.treeOf(run.frozen.change.base).then(open),
    open(from),
    open(to),
  ]);
  const facts: FixFacts = {
    versions: { base, before, after, paths },
    lines: new Map([...links.targets.map((path): [string, number] => [path, 1]), ...linesByPath(diffs)]),
    size,
    revisions: await readRevisions(run, earlier, { ids: [], round, from, to, paths }),
  };
  const bounds: Bounds = {
    scope: scopeOf(run),
    guarded: state.plan.guarded,
    original: run.frozen.sizes.before,
    earlierSizes: earlier.map((fix) => fix.size),
    earlierLines: linesByPath(earlierDiffs),
  };
  // The readers of six languages and their manifests are half the program, and a clean run needs none of them.
  const unit = openUnit(state);
  const { breaches, unchecked } = unit
    ? await (await import('../../gate/build-rules.ts')).judgeWork(facts, bounds.scope, ownersWords(unit))
    : await (await import('../../gate/gate.ts')).judgeFix(facts, bounds);
  if (unchecked.length > 0) {
    run.note(
      `The public-signature rule did not apply to ${listSome(unchecked)}: it reads only TypeScript, JavaScript, Python, Go, Rust and Java that parses.`,
    );
  }
  const refusal =
    links.refusal ??
    (await findBrokenLimit(run, diffs)) ??
    (await findHiddenFile(run, diffs)) ??
    (await findBrokenRule(run, diffs, to));
  return { fix: { from, to, paths, size, round }, breaches: await maskWithin(breaches), refusal };
}

export function scopeOf(run: Run): Scope {
  const { contract } = run.state;
  return {
    changedPaths: run.frozen.change.paths,
    inScope: pathsIn(contract?.terms.inScope ?? []),
    nonGoals: pathsIn(contract?.terms.nonGoals ?? []),
    widenedBy: contract?.widenedBy ?? [],
    isExcluded: run.filter().isExcluded,
  };
}

/** A mode change or an empty file counts as one line. */
function linesByPath(diffs: readonly FileDiff[]): Map<string, number> {
  return new Map(diffs.map((diff) => [diff.path, Math.max(1, linesOf(sizeOf([diff])))]));
}

/** Landed, such a fix would leave a change that can be neither reviewed nor resumed. */
async function findBrokenLimit(run: Run, diffs: readonly FileDiff[]): Promise<string | undefined> {
  const { files, unreviewedText, paths } = await run.reviewable();
  if (new Set([...paths, ...diffs.map(({ path }) => path)]).size > MAX_CHANGED_FILES)
    return `it takes the change past the limit of ${MAX_CHANGED_FILES} files`;
  const bytes = bytesOf([...files, ...unreviewedText, ...diffs]);
  return bytes > MAX_DIFF_BYTES ? `it takes the diff past the limit of ${megabytes(MAX_DIFF_BYTES)} MB` : undefined;
}

/** What the fix's symbolic links pointed at and now point at. */
async function followLinks(
  run: Run,
  diffs: readonly FileDiff[],
  from: string,
  to: string,
): Promise<{ targets: string[]; refusal?: string }> {
  const follow = async (path: string, entry: TreeEntry | null, tree: string): Promise<string | undefined> =>
    entry?.mode === FILE_MODES.symlink
      ? resolveLink(path, (await run.store.read(entry.id)).toString('utf8'), await run.store.entries(tree))
      : undefined;
  const targets: string[] = [];
  let refusal: string | undefined;
  for (const { path, before, after } of diffs) {
    const [old, target] = [await follow(path, before, from), await follow(path, after, to)];
    targets.push(...[old ?? [], target ?? []].flat());
    if (after?.mode === FILE_MODES.symlink && (target === undefined || run.filter().isPrivate(target)))
      refusal ??= `it makes ${path} a symbolic link to something that is private, or no file or folder of the repository`;
  }
  return { targets, refusal };
}

type Revising = Pick<LandedFix, 'ids' | 'round' | 'from' | 'to' | 'paths'>;

async function readRevisions(run: Run, earlier: readonly Revising[], fix: Revising): Promise<FixFacts['revisions']> {
  const revisited = fix.paths.filter((path) => earlier.some(({ paths }) => paths.includes(path)));
  const read = async ({ ids, round, from, to, paths }: Revising): Promise<Map<string, Revision>> => {
    const shared = revisited.filter((path) => paths.includes(path));
    if (shared.length === 0) return new Map();
    const [before, after] = await Promise.all([run.store.readTexts(from, shared), run.store.readTexts(to, shared)]);
    return new Map(
      shared.map((path) => [path, { ids, round, before: before.get(path) ?? '', after: after.get(path) ?? '' }]),
    );
  };
  const history: Map<string, Revision>[] = [];
  for (const landed of earlier) history.push(await read(landed));
  return new Map(
    [...(await read(fix))].map(([path, revision]) => [
      path,
      { earlier: history.flatMap((revisions) => revisions.get(path) ?? []), fix: revision },
    ]),
  );
}
