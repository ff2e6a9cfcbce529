import { awaitEnd, findFollowed, interruptRun } from '../../loop/history/follow.ts';
import { findRun, latestUndos } from '../../loop/history/past-runs.ts';
import { summaryOf } from '../../loop/history/summaries.ts';
import type { CommonOptions } from '../options.ts';
import { inRepository } from '../session.ts';
import { printStatus } from './status.ts';

export function stop(options: CommonOptions, id: string | undefined): Promise<void> {
  return inRepository(options, async (repository) => {
    const { gitDir } = repository;
    const followed = findFollowed(gitDir, id);
    const { run } = followed.state;
    if (interruptRun(followed)) await awaitEnd(followed);
    else process.stderr.write(`Run ${run} is not going on.\n`);
    const entry = findRun(gitDir, run);
    await printStatus(repository, entry, summaryOf(entry, latestUndos(gitDir)), options);
  });
}
