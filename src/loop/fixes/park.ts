import { isBinary } from '../../diff/content.ts';
import { sizeOf } from '../../diff/size.ts';
import { mergeAround } from '../../git/merge-writes.ts';
import { replay } from '../../git/replay.ts';
import { diffFiles } from '../../git/reviewable.ts';
import { isRegularFile, type PathChange, type TreeEntry } from '../../model/change.ts';
import type { ParkedFix } from '../../model/finding.ts';
import { MAX_SHOWN_CHARACTERS } from '../../model/outcome.ts';
import { isLockPath } from '../../model/path-kinds.ts';
import { maskSecrets } from '../../rules/mask.ts';
import type { Run } from '../run.ts';

/** Keeps a fix that does not land, as a patch that `git apply` takes. */
export async function park(run: Run, from: string, to: string): Promise<ParkedFix> {
  const [patch, files] = await Promise.all([
    run.store.patch(from, to, { binary: true }),
    diffFiles(run.store, from, to),
  ]);
  const readable = files
    .map(({ path, patch: text }) =>
      isLockPath(path) || isBinary(Buffer.from(text)) ? `${text.split('\n', 1)[0]}\n(not shown)\n` : text,
    )
    .join('');
  // The lines that a fix removes or stands beside may hold a secret. The patch itself has to stay exact.
  const shown = await maskSecrets(readable.slice(0, MAX_SHOWN_CHARACTERS));
  const preview = readable.length > MAX_SHOWN_CHARACTERS ? `${shown}\n(cut short)\n` : shown;
  return { from, to, patchFile: run.journal.savePatch(patch), preview, size: sizeOf(files) };
}

/** The current tree with a parked fix. Undefined when the very lines that it edits have changed since. */
export async function revive(run: Run, { from, to }: ParkedFix): Promise<string | undefined> {
  if (from === undefined || to === undefined) return undefined;
  const { store } = run;
  const { tree, conflicts } = await replay(store, from, to, run.frozen.tree);
  const edits = new Map<string, TreeEntry>();
  for (const change of conflicts.length > 0 ? await store.changes(from, to) : []) {
    if (!conflicts.includes(change.path)) continue;
    const merged = await mergeBesideOtherFixes(run, change);
    if (!merged) return undefined;
    edits.set(change.path, merged);
  }
  const revived = await store.edit(tree, edits);
  return revived === run.frozen.tree ? undefined : revived;
}

/** The other fixes of its round have landed meanwhile, often on the next line, which git takes for a conflict. */
async function mergeBesideOtherFixes(run: Run, { path, before, after }: PathChange): Promise<TreeEntry | undefined> {
  const current = (await run.store.entries(run.frozen.tree)).get(path);
  if (!before || !after || !current || ![before, after, current].every(isRegularFile)) return undefined;
  const read = ({ id }: TreeEntry): Promise<Buffer> => run.store.read(id);
  const [base, ours, theirs] = await Promise.all([read(before), read(current), read(after)]);
  const merged = await mergeAround(run.store, base, ours, theirs);
  if (merged === undefined) return undefined;
  const mode = after.mode === before.mode ? current.mode : after.mode;
  return { mode, id: await run.store.write(merged) };
}
