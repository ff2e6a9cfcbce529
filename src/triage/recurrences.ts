import { type Finding, outcomeOf, type Recurrence } from '../model/finding.ts';
import { groupBy } from '../model/group-by.ts';
import { placeOf } from './place.ts';
import { sameIssue } from './same-issue.ts';

/** Of one earlier run's findings in the same function. A recurrence that is missed only goes unmarked. */
const MOST_WEIGHED = 5;

/** For each finding that earlier runs raised too, by id. `earlier` has the latest first. */
export function findRecurrences(
  findings: readonly Finding[],
  earlier: Iterable<{ run: string; findings: readonly Finding[] }>,
): Record<string, Recurrence> {
  const byId: Record<string, Recurrence> = {};
  for (const { run, findings: raised } of earlier) {
    const byPlace = groupBy(raised.filter(isReal), placeOf);
    for (const finding of findings.filter(isReal)) {
      const others = byPlace.get(placeOf(finding)) ?? [];
      const same = findSame(finding, others);
      if (!same) continue;
      // Each answers for one: a second such line is new.
      others.splice(others.indexOf(same), 1);
      byId[finding.id] = { runs: (byId[finding.id]?.runs ?? 0) + 1, since: run };
    }
  }
  return byId;
}

export function isReal(finding: Finding): boolean {
  return outcomeOf(finding) !== 'rejected';
}

function findSame(finding: Finding, others: readonly Finding[]): Finding | undefined {
  if (finding.rule) return others[0];
  const away = ({ anchor, line }: Finding): number =>
    anchor === finding.anchor ? 0 : 1 + Math.abs(line - finding.line);
  return others
    .toSorted((first, second) => away(first) - away(second))
    .slice(0, MOST_WEIGHED)
    .find(({ claim }) => sameIssue(claim, finding.claim));
}
