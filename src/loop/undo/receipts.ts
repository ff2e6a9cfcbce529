import type { Repository } from '../../git/repository.ts';
import { receiptSchema } from '../../model/receipt.ts';
import { isRun, type PastEntry, type PastUndo } from '../history/past-runs.ts';
import { findReceipts, replaceReceipts } from '../receipts/store.ts';

interface ReceiptsAtStake {
  count: number;
  objects: string[];
  /** The receipts, as JSON. */
  text: Buffer | string;
}

/** Those that undoing this entry takes back or, if it is an undo itself, brings back. */
export async function receiptsAtStake(repository: Repository, entry: PastEntry): Promise<ReceiptsAtStake | undefined> {
  if (!isRun(entry)) {
    const { receipts } = entry.undo.intent;
    return receipts && { ...receipts, text: entry.journal.load(receipts.saved) };
  }
  if (!entry.state.receipts) return undefined;
  // Notes that git cannot read cover nothing, and must not keep the user from their files.
  const { objects = [], receipts = [] } =
    (await findReceipts(repository, entry.state.run).catch(() => undefined)) ?? {};
  return receipts.length > 0 ? { count: receipts.length, objects, text: JSON.stringify(receipts) } : undefined;
}

export async function undoReceipts(repository: Repository, { journal, undo }: PastUndo): Promise<void> {
  const { receipts, origin, isRedo } = undo.intent;
  if (!receipts) return;
  const returning = isRedo ? receiptSchema.array().parse(JSON.parse(journal.load(receipts.saved).toString())) : [];
  await replaceReceipts(repository, origin, receipts.objects, returning);
}
