import type { Finding } from '../model/finding.ts';
import { groupBy } from '../model/group-by.ts';
import type { FindingTrail, Issue, RunYield } from '../model/stats.ts';
import { placeOf } from './place.ts';
import { sameIssue } from './same-issue.ts';

/** Of the issues in one function. Weighing words is slow, and a repeat that is missed only counts twice. */
const MOST_WEIGHED = 5;

type Sighting = Issue[number];
type Matcher = (sighting: Sighting, candidates: readonly Issue[]) => Issue | undefined;

/** The surest first, so that a loose likeness never takes the issue that another finding repeats word for word. */
const MATCHERS: Matcher[] = [byOrigin, byLineAndWords, byLikeness];

/** Joins the findings that are one problem: replayed, recalled, raised anew, or back after a fix. `runs` has the oldest first. */
export function groupIntoIssues(runs: readonly RunYield[]): Issue[] {
  const issues: Issue[] = [];
  const byPlace = new Map<string, Issue[]>();
  for (const run of runs) {
    for (const batch of inBatches(run.trails)) {
      let unmatched = batch.map((trail) => ({ run, trail }));
      for (const match of MATCHERS) {
        unmatched = unmatched.filter((sighting) => {
          const free = (byPlace.get(placeOf(sighting.trail.wordings[0])) ?? []).filter((issue) =>
            isFree(issue, sighting),
          );
          const issue = match(sighting, free);
          issue?.push(sighting);
          return !issue;
        });
      }
      for (const sighting of unmatched) {
        const [issue, place] = [[sighting], placeOf(sighting.trail.wordings[0])];
        issues.push(issue);
        byPlace.set(place, [...(byPlace.get(place) ?? []), issue]);
      }
    }
  }
  return issues;
}

/** Those that were raised together. */
function inBatches(trails: readonly FindingTrail[]): FindingTrail[][] {
  return [...groupBy(trails, ({ raisings: [{ at }] }) => String(at)).values()];
}

/** What a run held to be two findings is two, unless the first had been fixed when the second was raised. */
function isFree(issue: Issue, { run, trail }: Sighting): boolean {
  const last = issue.at(-1);
  return last?.run !== run || (last.trail.fixedAt ?? Number.POSITIVE_INFINITY) < trail.raisings[0].at;
}

function byOrigin({ trail }: Sighting, candidates: readonly Issue[]): Issue | undefined {
  const origins = trail.wordings.flatMap(({ origin }) => origin ?? []);
  if (origins.length === 0) return undefined;
  return candidates.find((issue) =>
    issue.some(({ run, trail: { wordings } }) =>
      wordings.some(({ id, origin = `${run.run}/${id}` }) => origins.includes(origin)),
    ),
  );
}

function byLineAndWords({ trail }: Sighting, candidates: readonly Issue[]): Issue | undefined {
  const isRepeated = (earlier: Finding): boolean =>
    trail.wordings.some(({ rule, anchor, claim }) => anchor === earlier.anchor && (rule || claim === earlier.claim));
  return candidates.find((issue) => issue.some(({ trail: { wordings } }) => wordings.some(isRepeated)));
}

function byLikeness({ run, trail }: Sighting, candidates: readonly Issue[]): Issue | undefined {
  const [finding] = trail.wordings;
  const weighed = candidates.flatMap((issue) => {
    const last = issue.at(-1);
    if (!last) return [];
    const [{ anchor, line, claim }] = last.trail.wordings;
    if (anchor === finding.anchor) return { issue, claim, away: 0 };
    // Once a run has ended with it fixed, the same slip on another line is a new one.
    const isOver = last.run !== run && last.trail.fixedAt !== undefined && !last.run.isUndone;
    return isOver ? [] : { issue, claim, away: 1 + Math.abs(line - finding.line) };
  });
  return weighed
    .sort((first, second) => first.away - second.away)
    .slice(0, MOST_WEIGHED)
    .find(({ claim }) => claim === finding.claim || sameIssue(claim, finding.claim))?.issue;
}
