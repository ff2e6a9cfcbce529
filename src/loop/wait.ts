import { setTimeout as sleep } from 'node:timers/promises';
import type { Repository } from '../git/repository.ts';
import type { RunState } from '../model/state.ts';
import type { RunResult } from './engine.ts';
import { findResumable, type ResumeRequest, refuseToResume, resumeRun } from './resume.ts';
import type { Host } from './run.ts';

/** The vendor's clock may be a little behind ours. */
const MARGIN_MS = 1000;
/** A timer stands still while a laptop sleeps, so the clock is read again this often. */
const LONGEST_NAP_MS = 30_000;

/**
 * Resumes once the limit has reset, and again after each further limit whose end is known. It holds no lock
 * while it sleeps, so the user can work, and the run then takes in what they did as any resume would.
 */
export async function resumeAfterLimits(
  repository: Repository,
  request: ResumeRequest,
  host: Host,
  announce: (until: number) => void,
): Promise<RunResult> {
  const waitOut = async (until: number): Promise<void> => {
    announce(until);
    for (let left = until + MARGIN_MS - Date.now(); left > 0; left = until + MARGIN_MS - Date.now())
      await sleep(Math.min(left, LONGEST_NAP_MS), undefined, { signal: host.signal });
  };
  const { state } = findResumable(repository.gitDir, request.run);
  const { run } = state;
  refuseToResume(repository, state, request);
  // These may get past the limit, or may be mistyped. Either should show now, not hours on.
  const isTriedAtOnce = request.skip.length > 0 || request.decisions.length > 0 || request.reserve !== undefined;
  const first = isTriedAtOnce ? undefined : comingReset(state);
  if (first) await waitOut(first);

  let result = await resumeRun(repository, { ...request, run }, host);
  for (let until = comingReset(result.state); until; until = comingReset(result.state)) {
    await waitOut(until);
    result = await resumeRun(repository, { run, decisions: [], skip: [] }, host);
  }
  return result;
}

function comingReset({ halt }: RunState): number | undefined {
  const time = Date.parse(halt?.resetsAt ?? '');
  return time > Date.now() ? time : undefined;
}
