import { type Credit, type Finding, isSameRaiser, isSerious, type Move, outcomeOf } from '../model/finding.ts';
import type { BuildRound } from '../model/unit.ts';
import { isReopened } from './decisions.ts';
import type { LocatedClaim } from './locate.ts';
import { findingId, likenessNeeded, linesApart } from './merge.ts';
import { likeness } from './same-issue.ts';

/** Weighing every pair of two long lists takes minutes. A repeat that is missed only gets a new id. */
const MOST_WEIGHED = 50;
const STYLE = /^(style|formatting|naming)$/i;

export type RaisedClaim = LocatedClaim & { credit: Credit; repeats?: string };

interface Grading {
  /** The unit's findings so far. */
  known: readonly Finding[];
  /** How many ids the run has given out. */
  count: number;
  round: BuildRound;
  /** In a plan, style never blocks, whatever severity it is given. */
  passesStyle: boolean;
}

/** A finding keeps its id for as long as it is raised, and blocks until a review leaves it out or the owner dismisses it. */
export function sortClaims(
  claims: readonly RaisedClaim[],
  { known, count, round, passesStyle }: Grading,
): { findings: Finding[]; moves: Move[]; raised: string[] } {
  const unmatched = new Set(known);
  const findings: Finding[] = [];
  let numbered = count;
  const take = (earlier: Finding | undefined): Finding | undefined =>
    earlier && unmatched.delete(earlier) ? earlier : undefined;
  const byWords = claims.map((claim) => take(findEarlier(claim, [...unmatched])));
  for (const [index, { credit, repeats: _, ...claim }] of claims.entries()) {
    const earlier = byWords[index] ?? take([...unmatched].find((finding) => isStillDisputed(finding, claim, round)));
    if (earlier?.standing.isUsersChoice) continue;
    const isStyle = passesStyle && STYLE.test(claim.category);
    const isWanted = earlier !== undefined && isReopened(earlier);
    const blocks = isWanted || (isSerious(claim.severity) && !isStyle);
    findings.push({
      ...claim,
      id: earlier?.id ?? findingId(numbered++),
      credits: [...(earlier?.credits ?? []).filter((other) => !isSameRaiser(other, credit)), credit],
      standing: isWanted
        ? { ...earlier.standing, status: 'open' }
        : blocks
          ? { status: 'open', reason: `it blocks, and was raised ${earlier ? 'again ' : ''}in round ${round.number}` }
          : {
              status: 'deferred',
              reason: `raised in round ${round.number}; ${isStyle ? 'style' : 'it'} does not block`,
            },
    });
  }
  return {
    findings,
    moves: [...unmatched].filter((finding) => outcomeOf(finding) === 'open').map(({ id }) => dropped(id, round)),
    raised: findings.filter((finding) => outcomeOf(finding) === 'open').map(({ id }) => id),
  };
}

/** The builder left a finding as it was, and the same line blocks again. Most likely only the words are new. */
function isStillDisputed(finding: Finding, claim: LocatedClaim, { answers, hasEdits }: BuildRound): boolean {
  const isLeft = !hasEdits || answers.some(({ id, stance }) => id === finding.id && stance === 'declined');
  const isThere = finding.file === claim.file && finding.anchor !== '' && finding.anchor === claim.anchor;
  return isLeft && isThere && outcomeOf(finding) === 'open' && isSerious(claim.severity);
}

function findEarlier(claim: RaisedClaim, known: readonly Finding[]): Finding | undefined {
  // A wrong match with a dismissed finding would hide a new one, so there the words have to agree as well.
  const named = known.find(({ id, standing }) => id === claim.repeats?.toUpperCase() && !standing.isUsersChoice);
  if (named) return named;
  return known
    .filter(({ file }) => file === claim.file)
    .sort((first, second) => linesApart(first, claim) - linesApart(second, claim))
    .slice(0, MOST_WEIGHED)
    .map((finding) => ({ finding, score: likeness(finding.claim, claim.claim) }))
    .filter(({ finding, score }) => score >= likenessNeeded(linesApart(finding, claim)))
    .sort((first, second) => second.score - first.score)[0]?.finding;
}

function dropped(id: string, { number, answers, hasEdits, grade }: BuildRound): Move {
  const answer = answers.find((each) => each.id === id);
  const gone = `the review of round ${number} no longer raised it`;
  if (answer?.stance === 'declined' && !grade)
    return { id, standing: { status: 'rejected', reason: `the builder declined (${answer.reason}), and ${gone}` } };
  // A second review within one round follows an edit by the owner.
  return hasEdits || grade
    ? { id, standing: { status: 'fixed', reason: gone } }
    : { id, standing: { status: 'rejected', reason: `nothing was edited, yet ${gone}` } };
}
