import { planLanding } from '../../git/land.ts';
import { FILE_MODES, type FileWrite } from '../../model/change.ts';
import { Halted, type Run } from '../run.ts';

/** `tree` with a file that lapping writes itself, stored as `git add` would store it. */
export async function withDocument({ store }: Run, tree: string, path: string, content: Buffer): Promise<string> {
  const mode = (await store.entries(tree)).get(path)?.mode ?? FILE_MODES.file;
  return store.edit(tree, new Map([[path, { mode, id: await store.write(content, path) }]]));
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
    suggestion: 'Stash or move your own version, then run `lapping resume`. No model is asked again.',
  });
}
