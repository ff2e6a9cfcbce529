import { editNotes, listNotes, notesTip, readNotes } from '../../git/notes.ts';
import type { Repository } from '../../git/repository.ts';
import { heldReceipts, holdReceipt } from '../../journal/held-receipts.ts';
import { groupBy } from '../../model/group-by.ts';
import { linesOfNote, parseNoteLine, type Receipt, receiptSchema } from '../../model/receipt.ts';
import { unique } from '../../model/text.ts';

/** A commit that stays on a branch gets one from each run over that branch. */
const MAX_RECEIPTS_IN_NOTE = 20;

/** Makes `receipts` the only ones of a run on `objects` and on their own commits. It can be done twice. */
export async function replaceReceipts(
  { git, gitDir }: Repository,
  run: string,
  objects: readonly string[],
  receipts: readonly Receipt[],
): Promise<void> {
  holdReceipt(
    gitDir,
    run,
    receipts.find(({ commit }) => !commit),
  );
  const noted = receipts.filter(({ commit }) => commit);
  if (noted.length === 0 && objects.length === 0) return;
  const bySubject = groupBy(noted, ({ commit }) => commit?.id ?? '');
  const [first] = noted;
  const subject = `Add the receipts of run ${run}`;
  return editNotes(git, {
    objects: [...objects, ...bySubject.keys()],
    rewrite: (object, note) => withReceipts(note, run, bySubject.get(object) ?? []),
    ...(first
      ? { subject, time: new Date(first.startedAt) }
      : { subject: `Take back the receipts of run ${run}`, time: new Date(), rewinds: subject }),
  });
}

/** Lines that this version cannot read are someone else's, and stay. */
function withReceipts(note: string, run: string, added: readonly Receipt[]): string {
  const lines = linesOfNote(note).map((text) => ({ text, receipt: receiptIn(text) }));
  const others = lines.filter(({ receipt }) => receipt?.run !== run);
  if (others.length === lines.length && added.length === 0) return note;
  const worth = ({ reviewedBy, startedAt }: Receipt): string => `${Number(reviewedBy === 'model')} ${startedAt}`;
  const dropped = others
    .flatMap(({ receipt }) => receipt ?? [])
    .sort((first, second) => worth(second).localeCompare(worth(first)))
    .slice(MAX_RECEIPTS_IN_NOTE - added.length);
  const kept = others.filter(({ receipt }) => !receipt || !dropped.includes(receipt));
  return [...kept.map(({ text }) => text), ...added.map(serialize)].map((line) => `${line}\n`).join('');
}

/** With its keys in the schema's order, so that a receipt which was read is written again byte for byte. */
function serialize(receipt: Receipt): string {
  return JSON.stringify(receiptSchema.parse(receipt));
}

function receiptIn(line: string): Receipt | undefined {
  const parsed = parseNoteLine(line);
  return typeof parsed === 'string' ? undefined : parsed;
}

/** A run's receipts and the objects that carry them, the copies that `notes.rewriteRef` made included. */
export async function findReceipts(
  { git, gitDir }: Repository,
  run: string,
): Promise<{ objects: string[]; receipts: Receipt[] }> {
  const notes = await readNotes(git, await listNotes(git, await notesTip(git)));
  const found = [...notes].flatMap(([object, note]) =>
    linesOfNote(note).flatMap((line) => {
      const receipt = line.includes(run) ? receiptIn(line) : undefined;
      return receipt?.run === run ? { object, line, receipt } : [];
    }),
  );
  return {
    objects: unique(found.map(({ object }) => object)),
    receipts: [...new Map(found.map(({ line, receipt }) => [line, receipt])).values(), ...heldReceipts(gitDir, [run])],
  };
}
