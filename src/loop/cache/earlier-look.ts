import { join } from 'node:path';
import { z } from 'zod';
import { parseReview } from '../../agents/answers.ts';
import type { ReviewAssignment } from '../../agents/prompts.ts';
import { bytesOf, sizeOf } from '../../diff/size.ts';
import { treesOfCommits } from '../../git/commit-list.ts';
import { keepObjects, objectsAddedBy } from '../../git/keep-objects.ts';
import { pathsOf } from '../../git/path-changes.ts';
import { type FileDiff, findReviewable } from '../../git/reviewable.ts';
import { TreeStore } from '../../git/tree-store.ts';
import { runsDirectory } from '../../journal/runs.ts';
import type { Claim } from '../../model/finding.ts';
import { linesOf } from '../../model/size.ts';
import { lstatIfPresent } from '../../process/files.ts';
import type { EarlierLook } from '../calls/question.ts';
import type { Run } from '../run.ts';
import type { CachedAnswers } from './cached-answers.ts';
import { keyOf } from './keys.ts';
import { type Answerer, originSchema } from './shelf.ts';
import { fromStoredText, toStoredText } from './stored-answer.ts';
import { hasUnreadFiles, listUnsaid, withoutKnown } from './unsaid.ts';

// The last version of a change that a reviewer read, so that the next run can point it at what is new.

/** An edit is small up to half the change, or up to this many lines. */
const ALWAYS_SMALL_LINES = 30;

const lookSchema = originSchema.extend({
  run: z.string().regex(/^[\w-]+$/),
  tree: z.string().regex(/^[0-9a-f]{40,64}$/),
  paths: z.array(z.string()),
  /** What it raised, and what it left unsaid. */
  text: z.string(),
});
type Look = z.infer<typeof lookSchema>;

async function keyOfLook(cache: CachedAnswers, agent: string, { lens }: ReviewAssignment): Promise<string> {
  return keyOf('look', await cache.keys.ofSetting(agent), lens);
}

export async function saveLook(
  run: Run,
  cache: CachedAnswers,
  answerer: Answerer,
  assignment: ReviewAssignment,
  claims: readonly Claim[],
): Promise<void> {
  if (!cache.shelf.isWritten || (await hasUnreadFiles(run, assignment))) return;
  const look: Look = {
    run: run.state.run,
    tree: run.frozen.tree,
    paths: pathsOf((await run.reviewable()).files),
    text: toStoredText(run, 'review', [...claims, ...listUnsaid(answerer.agent, assignment)]),
  };
  cache.shelf.put(await keyOfLook(cache, answerer.agent, assignment), look, answerer);
}

/** Undefined unless the edits since are small, and cover all that the reviewer has not read. */
export async function findLook(
  run: Run,
  cache: CachedAnswers,
  agent: string,
  assignment: ReviewAssignment,
): Promise<EarlierLook | undefined> {
  if (!cache.shelf.isRead) return undefined;
  const look = cache.shelf.take(await keyOfLook(cache, agent, assignment), lookSchema, agent);
  const claims = look && fromStoredText(run, { parse: parseReview }, look.text);
  if (!look || !claims || look.tree === run.frozen.tree) return undefined;
  // That run may be pruned, or its objects collected, at any moment. The whole change is then read.
  const since = await readEdits(run, look).catch(() => run.host.signal.throwIfAborted());
  if (!since) return undefined;
  const { isPrivate } = run.filter();
  const known = [...assignment.settled, ...assignment.fixed];
  const findings = withoutKnown(claims, known).filter(({ file }) => !isPrivate(file));
  return { run: look.run, tree: look.tree, modelId: look.modelId, findings, diffBytes: bytesOf(since) };
}

async function readEdits(run: Run, look: Look): Promise<FileDiff[] | undefined> {
  const { store, frozen } = run;
  if (!(await bringTree(run, look))) return undefined;
  const since = await findReviewable(store, look.tree, frozen.tree, run.reviewFilter());
  const { files } = await run.reviewable();
  const read = new Set(look.paths);
  // The edits say too little of a file whose earlier changes it was not shown, and would show what was kept from it.
  const unread = new Set([
    ...(await store.changedPaths(await store.treeOf(frozen.change.base), look.tree)).filter((path) => !read.has(path)),
    ...since.skipped.map(({ path }) => path),
  ]);
  const isCovered = !pathsOf([...files, ...since.files]).some((path) => unread.has(path));
  const isSmall = linesOf(sizeOf(since.files)) <= Math.max(ALWAYS_SMALL_LINES, linesOf(sizeOf(files)) / 2);
  return since.files.length > 0 && isCovered && isSmall ? since.files : undefined;
}

/** From the run that froze it, or from a commit of the range, as in CI. Asking git for it by id could start a fetch. */
async function bringTree(run: Run, look: Look): Promise<boolean> {
  const { repository, store, frozen } = run;
  const directory = join(runsDirectory(repository.gitDir), look.run);
  if (lstatIfPresent(join(directory, 'objects'))) {
    const theirs = new TreeStore(repository, directory);
    await keepObjects(theirs, await objectsAddedBy(theirs, await store.treeOf(frozen.change.base), look.tree), store);
    return true;
  }
  if (frozen.change.commits.length === 0) return false;
  return (await treesOfCommits(store.git, frozen.change.commits)).includes(look.tree);
}
