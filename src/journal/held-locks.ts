import { dirname } from 'node:path';
import { LappingError } from '../model/error.ts';
import { relativeInside } from '../model/paths.ts';
import { readTextIfPresent } from '../process/files.ts';

/** The lock files that this process has taken, and what it wrote in each. */
export const heldLocks = new Map<string, string>();

export function isStillHeld(lock: string): boolean {
  return readTextIfPresent(lock) === heldLocks.get(lock);
}

/** A process that was taken for dead may wake up. By then its journal, and the worktree, can be another's. */
export function refuseIfLockLost(journalDirectory: string): void {
  for (const lock of heldLocks.keys()) {
    if (relativeInside(dirname(lock), journalDirectory) === undefined || isStillHeld(lock)) continue;
    throw new LappingError(
      'This run has lost its lock on the worktree, so it stopped. That happens to one that is suspended for a minute in a sandbox.',
      '`lapping status` says where things stand, and `lapping log` what has run since.',
    );
  }
}
