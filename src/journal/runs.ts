import { randomBytes } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { lstatIfPresent } from '../process/files.ts';
import { Journal } from './journal.ts';

/** Under the worktree's own git directory, so that linked worktrees share no runs and no lock. */
export function stateDirectory(gitDir: string): string {
  return join(gitDir, 'lapping');
}

function runsDirectory(gitDir: string): string {
  return join(stateDirectory(gitDir), 'runs');
}

/** Ids sort by the time at which their runs began. */
export function createJournal(gitDir: string): Journal {
  const time = new Date()
    .toISOString()
    .replace(/[-:.Z]/g, '')
    .replace('T', '-');
  const run = `${time}-${randomBytes(2).toString('hex')}`;
  return new Journal(run, join(runsDirectory(gitDir), run));
}

/** Newest first. */
export function listJournals(gitDir: string): Journal[] {
  const directory = runsDirectory(gitDir);
  const runs = lstatIfPresent(directory) ? readdirSync(directory).sort().reverse() : [];
  return runs.map((run) => new Journal(run, join(directory, run)));
}

export function removeRun(gitDir: string, run: string): void {
  rmSync(join(runsDirectory(gitDir), run), { recursive: true, force: true });
}
