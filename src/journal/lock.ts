import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { LappingError } from '../model/error.ts';
import { parseJson } from '../model/json.ts';
import { claimName, readTextIfPresent, writePrivateFile } from '../process/files.ts';
import { startHeartbeat, stopHeartbeat } from '../process/heartbeat.ts';
import { isOutOfSight, mayBeAlive, ownerSchema, thisProcess } from '../process/owner.ts';
import { heldLocks, isStillHeld } from './held-locks.ts';
import { stateDirectory } from './runs.ts';

export class LockHeld extends LappingError {}

/** Allows one writing run per worktree. */
export async function withLock<Result>(gitDir: string, use: () => Promise<Result>): Promise<Result> {
  const file = join(stateDirectory(gitDir), 'lock');
  heldLocks.set(file, acquire(file));
  startHeartbeat(file);
  try {
    return await use();
  } finally {
    stopHeartbeat(file);
    if (isStillHeld(file)) rmSync(file, { force: true });
    heldLocks.delete(file);
  }
}

/** Gives what it wrote in the file. */
function acquire(file: string): string {
  const claim = `${file}.${process.pid}`;
  const text = JSON.stringify({ formatVersion: 1, ...thisProcess() });
  writePrivateFile(claim, text);
  try {
    while (!claimName(claim, file)) removeIfAbandoned(file);
    return text;
  } finally {
    rmSync(claim, { force: true });
  }
}

function removeIfAbandoned(file: string): void {
  const text = readTextIfPresent(file);
  if (text === undefined) return;
  const owner = parseJson(text, ownerSchema);
  if (owner && mayBeAlive(owner, file)) {
    const ifGone = isOutOfSight(owner)
      ? 'It is in another sandbox or container. If it was killed there, the lock is free within a minute.'
      : `If that machine is gone, delete ${file}.`;
    throw new LockHeld(
      `Another run holds the lock on this worktree (process ${owner.pid} on ${owner.host}).`,
      `Wait for it to end, or stop it; \`lapping status\` shows it. ${ifGone}`,
    );
  }
  // Under a lock of its own, or the second of two runs that found it abandoned would remove the first one's.
  const takeover = `${file}.takeover`;
  acquire(takeover);
  try {
    if (readTextIfPresent(file) === text) rmSync(file, { force: true });
  } finally {
    rmSync(takeover, { force: true });
  }
}
