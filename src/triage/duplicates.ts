import { type Finding, isSameRaiser, type Merge, outcomeOf } from '../model/finding.ts';
import { groupBy } from '../model/group-by.ts';
import { SEVERITIES } from '../model/severities.ts';
import { likenessNeeded, linesApart, worthWeighing } from './merge.ts';
import { likeness } from './same-issue.ts';

/** What several of a panel's finders said about one problem. Only findings that came to the same outcome are merged. */
export function findDuplicates(findings: readonly Finding[]): Merge[] {
  const comparable = groupBy(
    findings.filter(({ rule }) => !rule),
    (finding) => JSON.stringify([finding.file, outcomeOf(finding), finding.standing.retryAs]),
  );
  return [...comparable.values()].flatMap(groupAlike).flatMap(([kept, others]) => {
    const all = [kept, ...others];
    if (others.length === 0) return [];
    return {
      id: kept.id,
      absorbed: others.map(({ id }) => id),
      credits: all.flatMap(({ credits }) => credits),
      fix: all.find(({ fix }) => fix)?.fix,
    };
  });
}

/** Each is compared with the one that is kept, so that no chain of likenesses joins two problems. */
function groupAlike(findings: readonly Finding[]): [kept: Finding, others: Finding[]][] {
  const groups = new Map<Finding, Finding[]>();
  for (const finding of findings.toSorted(bestFirst)) {
    const [closest] = worthWeighing(finding, [...groups.keys()])
      // A finder that lists two things means two.
      .filter((kept) => ![kept, ...(groups.get(kept) ?? [])].some((other) => shareRaiser(other, finding)))
      .map((kept) => ({ kept, score: likeness(kept.claim, finding.claim) }))
      .filter(({ kept, score }) => score >= likenessNeeded(linesApart(kept, finding)))
      .sort((first, second) => second.score - first.score);
    if (closest) groups.get(closest.kept)?.push(finding);
    else groups.set(finding, []);
  }
  return [...groups];
}

function shareRaiser(first: Finding, second: Finding): boolean {
  return first.credits.some((credit) => second.credits.some((other) => isSameRaiser(credit, other)));
}

/** The gravest is kept with its own verdict, so that a confirmed nit neither hides nor vouches for a critical in doubt. */
function bestFirst(first: Finding, second: Finding): number {
  const doubt = ({ standing }: Finding): number => Number(standing.isUncertain ?? false);
  return SEVERITIES.indexOf(first.severity) - SEVERITIES.indexOf(second.severity) || doubt(first) - doubt(second);
}
