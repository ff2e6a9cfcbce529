import { openRepository } from '../../git/repository.ts';
import { readStats } from '../../loop/history/read-stats.ts';
import { REPORT_VERSION } from '../../model/report.ts';
import { describeStats } from '../../report/stats/describe.ts';
import { printListing } from '../listing.ts';
import type { CommonOptions } from '../options.ts';
import { startDirectory } from '../session.ts';

export async function stats(options: CommonOptions): Promise<void> {
  const { gitDir } = await openRepository(startDirectory(options));
  const figures = readStats(gitDir);
  printListing(options.format, { formatVersion: REPORT_VERSION, ...figures }, (paint) => describeStats(figures, paint));
}
