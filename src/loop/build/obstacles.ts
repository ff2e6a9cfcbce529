import { isFromPlan, lastRuling, nameOf, type Unit } from '../../model/build-state.ts';
import type { Obstacle } from '../../model/outcome.ts';
import type { RunState } from '../../model/state.ts';

/** A build passes when each of its units has ended well. The owner may overrule a review, but not a red check or unread code. */
export function buildObstacles(state: RunState): Obstacle[] {
  const { units, isFinished } = state.build;
  const last = units.at(-1);
  if (last?.outcome === 'abandoned') return [abandoned(state, last)];
  if (!last?.outcome || (isFromPlan(state) && !isFinished))
    return [
      { verdict: 'incomplete', message: 'The build has not come to its end.', suggestion: '`lapping resume` goes on.' },
    ];
  const suggestion = isFromPlan(state)
    ? 'See to it by hand, or in a further step.'
    : 'The work is in your tree. Mend it and run `lapping resume`, or commit it yourself.';
  // A later step has run the checks again.
  const checked = units.findLast((unit) => unit.commits.length > 1) ?? last;
  return units.flatMap((unit) =>
    (lastRuling(unit)?.objections ?? []).flatMap(({ kind, text }): Obstacle[] => {
      const message = `${nameOf(unit)} was accepted, but that does not change this: ${text}`;
      if (kind === 'unread') return [{ verdict: 'incomplete', message, suggestion }];
      return kind === 'check' && unit === checked ? [{ verdict: 'findings', message, suggestion }] : [];
    }),
  );
}

function abandoned(state: RunState, unit: Unit): Obstacle {
  const how = unit.commits.length > 0 ? 'a new commit takes its work back' : 'the tree is as it was';
  return {
    verdict: 'findings',
    message: `${nameOf(unit)} was abandoned, and ${how}.`,
    suggestion: unit.parked
      ? `\`lapping diff ${state.run} | git apply\` brings the work back. It is kept in ${unit.parked.patchFile}.`
      : 'Start anew with `lapping build`.',
  };
}

/** Nothing was built, and nothing was left to build. */
export function isEmptyBuild(state: RunState): boolean {
  const { units, isFinished } = state.build;
  if (isFromPlan(state)) return isFinished && units.length === 0;
  return units[0]?.outcome === 'accepted' && state.frozen?.change.paths.length === 0;
}
