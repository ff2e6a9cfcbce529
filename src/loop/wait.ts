import { setTimeout as sleep } from 'node:timers/promises';
import type { Repository } from '../git/repository.ts';
import type { Halt } from '../model/outcome.ts';
import type { RunState } from '../model/state.ts';
import type { RunResult } from './engine.ts';
import { isWriting, type PastRun } from './history/past-runs.ts';
import { hasChangedSince } from './history/summaries.ts';
import { findResumable, type ResumeRequest, refuseToResume, resumeRun } from './resume.ts';
import type { Host } from './run.ts';

/** A timer stands still while a laptop sleeps, so the clock is read again this often. */
const LONGEST_NAP_MS = 30_000;
const LONGEST_MARGIN_MS = 10 * 60_000;

const CHANGED_MEANWHILE: Halt = {
  kind: 'changed',
  message:
    'The limit has reset, but the repository changed during the wait, and that work may be no part of this change.',
  suggestion: '`lapping resume` takes it in and goes on. To leave it out, stash it first.',
};

/** Resumes once the limit has reset, and again after each further limit whose end is known. It sleeps without the lock. */
export async function resumeAfterLimits(
  repository: Repository,
  request: ResumeRequest,
  host: Host,
  announce: (until: number, run: string) => void,
): Promise<RunResult> {
  const past = findResumable(repository.gitDir, request.run);
  const { run } = past.state;
  refuseToResume(repository, past.state, request);
  const hasNewWork = async (entry: PastRun): Promise<boolean> => isWriting(entry) && hasChangedSince(repository, entry);
  // These may get past the limit, may be mistyped, or have to be frozen while the user is here.
  const isTriedAtOnce =
    request.skip.length > 0 ||
    request.decisions.length > 0 ||
    request.reserve !== undefined ||
    !comingReset(past.state) ||
    (await hasNewWork(past));
  let result = isTriedAtOnce ? await resumeRun(repository, { ...request, run }, host) : { state: past.state };

  for (let waits = 0, until = comingReset(result.state); until; until = comingReset(result.state), waits++) {
    announce(until, run);
    await sleepUntil(until + marginFor(until, waits), host.signal);
    const now = findResumable(repository.gitDir, run);
    if (now.state.halt?.kind === 'limit' && (await hasNewWork(now)))
      return { state: { ...now.state, halt: CHANGED_MEANWHILE } };
    result = await resumeRun(repository, { ...request, run, decisions: [], skip: [] }, host);
  }
  return result;
}

function comingReset({ halt }: RunState): number | undefined {
  const time = Date.parse(halt?.resetsAt ?? '');
  return time > Date.now() ? time : undefined;
}

/** The vendor's clock may be behind ours. And a limit that keeps coming back is tried less and less often. */
function marginFor(until: number, waits: number): number {
  return Math.min(LONGEST_MARGIN_MS, Math.max(1000 * 2 ** waits, Math.min(60_000, (until - Date.now()) / 100)));
}

async function sleepUntil(time: number, signal: AbortSignal): Promise<void> {
  while (Date.now() < time) await sleep(Math.min(time - Date.now(), LONGEST_NAP_MS), undefined, { signal });
}
