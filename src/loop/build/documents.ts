import { planLanding } from '../../git/land.ts';
import { findIgnored } from '../../git/worktree.ts';
import { FILE_MODES, type FileWrite } from '../../model/change.ts';
import { Halted, type Run } from '../run.ts';

/** `tree` with a file that lapping writes itself, stored as `git add` would store it. */
export async function withDocument({ store }: Run, tree: string, path: string, content: Buffer): Promise<string> {
  const mode = (await store.entries(tree)).get(path)?.mode ?? FILE_MODES.file;
  return store.edit(tree, new Map([[path, { mode, id: await store.write(content, path) }]]));
}

/** Plans a new file. Where git ignores it, it is written and never committed. */
export async function addDocument(
  run: Run,
  path: string,
  text: string,
  what: string,
): Promise<{ tree: string; writes: FileWrite[] }> {
  const tree = await withDocument(run, run.frozen.tree, path, Buffer.from(text));
  const isIgnored = (await findIgnored(run.repository, [path])).has(path);
  return { tree: isIgnored ? run.frozen.tree : tree, writes: await planWrites(run, tree, what) };
}

/** The writes that bring the working tree to `tree`. What stands in their way is the owner's, so the run waits for them. */
export async function planWrites(run: Run, tree: string, what: string): Promise<FileWrite[]> {
  const plan = await planLanding(run.store, run.journal, run.frozen.tree, tree);
  if ('conflict' in plan) throw inTheWay(what, plan.conflict);
  return plan.writes;
}

export function inTheWay(what: string, conflict: string): Halted {
  return new Halted({
    kind: 'changed',
    message: `${what} cannot be written: ${conflict}. Nothing was changed.`,
    suggestion:
      'Put that one file aside, as with `git stash push --include-untracked -- FILE`, then run `lapping resume`. No model is asked again.',
  });
}
