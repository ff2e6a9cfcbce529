import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Detached } from '../../journal/detached.ts';
import { Driver } from '../../journal/driver.ts';
import type { Journal } from '../../journal/journal.ts';
import { listJournals } from '../../journal/runs.ts';
import { LappingError } from '../../model/error.ts';
import { sendSignal } from '../../process/end-tree.ts';
import { findRun, isRun, isShown, isWriting, type PastRun, readableEntries } from './past-runs.ts';

const POLL_MS = 200;

export interface Following {
  /** Without it, the wait has no limit. */
  seconds?: number;
  signal?: AbortSignal;
  /** Given a detached run's latest progress line, and each one after it. */
  onProgress?(line: string): void;
}

/** Its process may outlast its verdict by a moment, and holds the lock until then. */
function isGoingOn({ directory }: Pick<Journal, 'directory'>): boolean {
  return new Detached(directory).isRunning || new Driver(directory).isRunning;
}

/** One that writes comes first: a review that has passed beside it must not be taken for it. */
function findOngoing(gitDir: string): PastRun | undefined {
  const ongoing = [...readableEntries(listJournals(gitDir).filter(isGoingOn))].filter(isShown).filter(isRun);
  return ongoing.find(isWriting) ?? ongoing[0];
}

/** The named run, else one that is going on, else the latest. */
export function findFollowed(gitDir: string, id: string | undefined): PastRun {
  return (id === undefined && findOngoing(gitDir)) || findRun(gitDir, id, isShown);
}

/** Waits until no process is left with the run, however that came about. False if the wait ended first. */
export async function awaitEnd({ journal, state }: PastRun, following: Following = {}): Promise<boolean> {
  const { seconds = Number.POSITIVE_INFINITY, signal, onProgress } = following;
  const deadline = performance.now() + seconds * 1000;
  const detached = new Detached(journal.directory);
  if (!isGoingOn(journal)) return true;
  const host = new Driver(journal.directory).owner?.host ?? hostname();
  for (let shown = Math.max(0, detached.lines().length - 1); ; await sleep(POLL_MS)) {
    const hasEnded = !isGoingOn(journal);
    const lines = detached.lines();
    for (const line of lines.slice(shown)) onProgress?.(line);
    shown = lines.length;
    if (hasEnded) return true;
    if (host !== hostname() && !detached.isRunning && isGoingOn(journal)) {
      throw new LappingError(
        `Run ${state.run} was last going on on ${host}, and whether it still is cannot be told from here.`,
        'Wait for it there. If that machine is gone, `lapping resume` says what to do.',
      );
    }
    if (signal?.aborted || performance.now() >= deadline) return false;
  }
}

/** Does to a detached run what Ctrl-C does to any other. False if it was not going on. */
export function interruptRun({ journal, state }: PastRun): boolean {
  const detached = new Detached(journal.directory);
  const { pid } = detached;
  if (pid !== undefined) {
    sendSignal(pid, 'SIGTERM');
    return true;
  }
  if (detached.isRunning) {
    throw new LappingError(
      `The process of run ${state.run} cannot be reached from here.`,
      'Run `lapping stop` where the run was started: on the same machine, and outside any sandbox.',
    );
  }
  const driver = new Driver(journal.directory);
  const { owner } = driver;
  if (!owner || !driver.isRunning) return false;
  // It may be a program that only uses lapping as a library.
  throw new LappingError(
    `Run ${state.run} was not detached.`,
    `Press Ctrl-C where it was started (process ${owner.pid} on ${owner.host}).`,
  );
}
