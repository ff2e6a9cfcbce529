import { join } from 'node:path';
import { z } from 'zod';
import type { ModelChoice } from '../agents/agent.ts';
import { parseReview } from '../agents/answers.ts';
import type { ReviewAssignment } from '../agents/prompts.ts';
import { bytesOf, sizeOf } from '../diff/size.ts';
import { keepObjects, objectsAddedBy } from '../git/keep-objects.ts';
import { findReviewable } from '../git/reviewable.ts';
import { TreeStore } from '../git/tree-store.ts';
import { stateDirectory } from '../journal/runs.ts';
import { type Claim, claimSchema } from '../model/finding.ts';
import { linesOf } from '../model/size.ts';
import { lstatIfPresent } from '../process/files.ts';
import { keyOf } from './cache-keys.ts';
import { type CachedAnswers, withoutKnown } from './cached-answers.ts';
import type { EarlierLook } from './question.ts';
import type { Run } from './run.ts';
import { fromStoredText, toStoredText } from './stored-answer.ts';

// The last version of a change that a reviewer read, so that the next run can point it at what is new.

/** An edit is small up to half the change, or up to this many lines. */
const ALWAYS_SMALL_LINES = 30;

const lookSchema = z.object({
  model: z.string().optional(),
  modelId: z.string().optional(),
  run: z.string().regex(/^[\w-]+$/),
  tree: z.string().regex(/^[0-9a-f]{40,64}$/),
  files: z.array(z.string()),
  /** What it raised, and what it was told not to. */
  text: z.string(),
});
type Look = z.infer<typeof lookSchema>;

interface Reader {
  agent: string;
  assignment: ReviewAssignment;
}

async function keyOfLook(cache: CachedAnswers, { agent, assignment }: Reader): Promise<string> {
  return keyOf('look', await cache.keys.ofSetting(agent), assignment.lens);
}

export async function saveLook(
  run: Run,
  cache: CachedAnswers,
  reader: Reader,
  { choice, model, claims }: { choice: ModelChoice; model: string | undefined; claims: readonly Claim[] },
): Promise<void> {
  if (!cache.shelf.isWritten) return;
  const standing = [...claims, ...reader.assignment.settled.map((finding) => claimSchema.parse(finding))];
  const look: Look = {
    ...{ modelId: choice.id, run: run.state.run, tree: run.frozen.tree },
    files: (await run.reviewable()).files.map(({ path }) => path),
    text: toStoredText(run, 'review', standing),
  };
  cache.shelf.putter(reader.agent, choice, model)(await keyOfLook(cache, reader), look);
}

/** Undefined unless the edits since are small, and cover all that the reviewer has not read. */
export async function findLook(run: Run, cache: CachedAnswers, reader: Reader): Promise<EarlierLook | undefined> {
  const look = cache.shelf.take(await keyOfLook(cache, reader), lookSchema, reader.agent, ({ modelId }) => modelId);
  if (!look || look.tree === run.frozen.tree) return undefined;
  const claims = fromStoredText(run, { parse: parseReview }, look.text);
  const filter = run.reviewFilter();
  const since = await bringTree(run, look)
    .then((isHere) => (isHere ? findReviewable(run.store, look.tree, run.frozen.tree, filter) : undefined))
    // That run may be pruned, or its objects collected, at any moment. The whole change is then read.
    .catch(() => run.host.signal.throwIfAborted());
  if (!claims || !since || since.files.length === 0) return undefined;

  const { files } = await run.reviewable();
  const read = new Set(look.files);
  // Edits say all only of a file that it has read, or that was not yet part of the change.
  const renewed = new Set(since.files.map(({ path, before }) => `${path}\0${before?.id}`));
  const isCovered = files.every(({ path, before }) => read.has(path) || renewed.has(`${path}\0${before?.id}`));
  const isEdited = new Set(since.skipped.map(({ path }) => path));
  const isSmall = linesOf(sizeOf(since.files)) <= Math.max(ALWAYS_SMALL_LINES, linesOf(sizeOf(files)) / 2);
  if (!isCovered || !isSmall || files.some(({ path }) => isEdited.has(path))) return undefined;
  const { settled, fixed } = reader.assignment;
  const findings = withoutKnown(claims, [...settled, ...fixed]).filter(({ file }) => !filter.isPrivate(file));
  return { run: look.run, tree: look.tree, modelId: look.modelId, findings, diffBytes: bytesOf(since.files) };
}

/** From the run that froze it, or from a commit of the range, as in CI. Asking git for it by id could start a fetch. */
async function bringTree(run: Run, look: Look): Promise<boolean> {
  const { repository, store, frozen } = run;
  const directory = join(stateDirectory(repository.gitDir), 'runs', look.run);
  if (lstatIfPresent(join(directory, 'objects'))) {
    const theirs = new TreeStore(repository, directory);
    await keepObjects(theirs, await objectsAddedBy(theirs, await store.treeOf(frozen.change.base), look.tree), store);
    return true;
  }
  if (frozen.change.commits.length === 0) return false;
  const input = `${frozen.change.commits.join('\n')}\n`;
  const trees = await store.git.line(['rev-list', '--no-walk', '--format=%T', '--stdin'], { input });
  return trees.split('\n').includes(look.tree);
}
