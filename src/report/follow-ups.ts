import type { Finding } from '../model/finding.ts';
import type { FollowUp } from '../model/report.ts';
import { type RunState, stillRecalled } from '../model/state.ts';

/** What is real and left for later: deferred findings, stopgaps, and what earlier runs deferred in these files. */
export function listFollowUps(state: RunState, findings: readonly Finding[]): FollowUp[] {
  const changed = new Set(state.frozen?.change.paths);
  const earlier = stillRecalled(state).filter(({ file }) => changed.has(file));
  return [...findings, ...earlier].flatMap(({ id, file, line, severity, claim, fix, standing }) => {
    const { status, approach, reason, parked, heldBack, settledIn } = standing;
    const isStopgap = status === 'fixed' && approach === 'stopgap';
    if (status !== 'deferred' && !isStopgap) return [];
    const kind = isStopgap ? 'stopgap' : heldBack ? 'held-back' : 'deferred';
    return { id, kind, file, line, severity, claim, fix, reason, settledIn, patch: parked?.preview };
  });
}
