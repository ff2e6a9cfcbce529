import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../model/json.ts';
import { type Receipt, receiptSchema } from '../model/receipt.ts';
import { listIfPresent, readTextIfPresent, writePrivateFile } from '../process/files.ts';
import { runsDirectory } from './runs.ts';

// The receipt of uncommitted work stays beside its run. In the notes, a push would tell of work that was never committed.

function fileOf(gitDir: string, run: string): string {
  return join(runsDirectory(gitDir), run, 'receipt.json');
}

export function holdReceipt(gitDir: string, run: string, receipt: Receipt | undefined): void {
  if (receipt) writePrivateFile(fileOf(gitDir, run), JSON.stringify(receipt));
  else rmSync(fileOf(gitDir, run), { force: true });
}

export function heldReceipts(gitDir: string, runs = listIfPresent(runsDirectory(gitDir))): Receipt[] {
  return runs.flatMap((run) => parseJson(readTextIfPresent(fileOf(gitDir, run)) ?? '', receiptSchema) ?? []);
}
