import type { Command } from 'commander';
import { refNames } from '../../git/branches.ts';
import { openRepository } from '../../git/repository.ts';
import { REPORT_VERSION } from '../../model/report.ts';
import { findOffers } from '../completion/offers.ts';
import { COMPLETION_SCRIPTS } from '../completion/scripts.ts';
import { printListing } from '../listing.ts';
import type { CommonOptions } from '../options.ts';
import type { Shell } from '../tool-names.ts';

// A shell puts an offer on the command line as it is, and a branch can be named `$(anything)`.
const PLAIN_NAME = /^\w[\w./+-]*$/;

export function completion({ format }: CommonOptions, shell: Shell): void {
  const script = COMPLETION_SCRIPTS[shell];
  printListing(format, { formatVersion: REPORT_VERSION, shell, script }, () => [script.trimEnd()]);
}

export async function completeWords(program: Command, words: readonly string[]): Promise<void> {
  const offers = await findOffers(program, words, () => listRefs().catch(() => []));
  process.stdout.write(
    offers.map(({ word, description }) => `${word}${description ? `\t${description}` : ''}\n`).join(''),
  );
}

async function listRefs(): Promise<string[]> {
  return (await refNames(await openRepository(process.cwd()))).filter((name) => PLAIN_NAME.test(name));
}
