import { rmSync } from 'node:fs';
import { AnswerCache, answersFolder } from '../../journal/answer-cache.ts';
import { withLock } from '../../journal/lock.ts';
import { findOrphanedDecisions, planPruning, prune } from '../../loop/history/prune.ts';
import { REPORT_VERSION } from '../../model/report.ts';
import { count } from '../../model/text.ts';
import { diskUse } from '../../process/files.ts';
import { chosenCacheDirectory } from '../cache-directory.ts';
import { printListing } from '../listing.ts';
import type { CommonOptions } from '../options.ts';
import { startDirectory, withSession } from '../session.ts';

export interface GcOptions extends CommonOptions {
  keep: number;
  dryRun?: boolean;
  cacheDir?: string;
}

export async function gc(options: GcOptions): Promise<void> {
  const { keep, dryRun = false } = options;
  const result = await withSession(options, ({ repository }) =>
    withLock(repository.gitDir, async () => {
      const pruning = planPruning(repository.gitDir, { runs: keep, workDirectories: 0, keepsUndo: keep > 0 });
      const decisions = await findOrphanedDecisions(repository);
      const cache = answersFolder(
        repository.commonDir,
        chosenCacheDirectory(options.cacheDir, startDirectory(options)),
      );
      const answers = new AnswerCache(cache).findSurplus(keep === 0 ? 0 : undefined);
      const workDirectories = pruning.workDirectories.map(({ path }) => path);
      const sizes = [
        ...pruning.runs.map(({ bytes }) => bytes),
        ...[...workDirectories, ...decisions, ...answers].map(diskUse),
      ];
      if (!dryRun) {
        prune(repository.gitDir, pruning, { waits: true });
        for (const file of [...decisions, ...answers]) rmSync(file, { force: true });
      }
      const removed = {
        runs: pruning.runs.map(({ run }) => run),
        workDirectories,
        branches: decisions.length,
        cacheEntries: answers.length,
      };
      return { removed: { ...removed, bytes: sizes.reduce((sum, size) => sum + size, 0) }, kept: pruning.kept };
    }),
  );
  if (!result) return;
  const { removed, kept } = result;
  const parts = [
    ...(removed.runs.length > 0 ? [count(removed.runs.length, 'run')] : []),
    ...(removed.workDirectories.length > 0
      ? [count(removed.workDirectories.length, 'work directory', 'work directories')]
      : []),
    ...(removed.branches > 0
      ? [`the settled findings of ${count(removed.branches, 'deleted branch', 'deleted branches')}`]
      : []),
    ...(removed.cacheEntries > 0 ? [count(removed.cacheEntries, 'cache entry', 'cache entries')] : []),
  ];
  printListing(options.format, { formatVersion: REPORT_VERSION, dryRun, ...result }, () => [
    parts.length > 0
      ? `${dryRun ? 'Would remove' : 'Removed'} ${parts.join(', ')} (${megabytes(removed.bytes)}).`
      : 'There is nothing to remove.',
    `${count(kept.runs, 'run stays', 'runs stay')} (${megabytes(kept.bytes)}).`,
  ]);
}

function megabytes(bytes: number): string {
  return `${(bytes / 1024 / 1024).toFixed(1)} MB`;
}
