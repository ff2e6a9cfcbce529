import { isFromPlan, lastRuling, nameOf } from '../../model/build-state.ts';
import { checkKey } from '../../model/check.ts';
import type { Obstacle } from '../../model/outcome.ts';
import type { RunState } from '../../model/state.ts';
import { listSome } from '../../model/text.ts';
import type { Unit } from '../../model/unit.ts';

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
  return units.flatMap((unit, index) =>
    (lastRuling(unit)?.objections ?? []).flatMap(({ kind, text, check }): Obstacle[] => {
      const message = `${nameOf(unit)} was accepted, but that does not change this: ${text}`;
      if (kind === 'unread') return [{ verdict: 'incomplete', message, suggestion }];
      const isRunSince = units.slice(index + 1).some((later) => hasRun(state, later, check));
      return kind === 'check' && !isRunSince ? [{ verdict: 'findings', message, suggestion }] : [];
    }),
  );
}

function hasRun(state: RunState, unit: Unit, check: string | undefined): boolean {
  const ruling = lastRuling(unit);
  const isRed = ruling?.objections.some((objection) => objection.check === check);
  return (
    isRed ||
    (state.checks[ruling?.tree ?? ''] ?? []).some((result) => result.status === 'green' && checkKey(result) === check)
  );
}

function abandoned(state: RunState, unit: Unit): Obstacle {
  const { commits, leftOver, branch } = unit;
  const how = commits.length > 0 ? 'a new commit takes its work back' : 'its work is out of the tree';
  const remarks = [
    ...(leftOver.length > 0 ? [`What you or an earlier run changed stays whole: ${listSome(leftOver)}.`] : []),
    ...(branch?.commitsBefore
      ? [`That commit is on ${branch.name}. ${branch.base} still has the first rounds, until you merge it.`]
      : []),
  ];
  return {
    verdict: 'findings',
    message: [`${nameOf(unit)} was abandoned, and ${how}.`, ...remarks].join(' '),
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
