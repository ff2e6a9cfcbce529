import { type Credit, type Finding, isSerious, isSettled, type Move } from '../model/finding.ts';
import { SEVERITIES } from '../model/severities.ts';
import { unique } from '../model/text.ts';
import type { LocatedClaim } from './locate.ts';
import { likeness, SAME_ISSUE } from './same-issue.ts';
import { compareAsRepeats } from './wording/compare.ts';

/** Reviewers point at different lines of one statement or block. */
const MAX_LINES_APART = 5;
// The more else speaks for two bugs, the more alike the words must be.
const SAME_ISSUE_NEARBY = (SAME_ISSUE * 2 + 1) / 3;
const SAME_TERMS = 1;
/** Weighing every pair of 1,000 findings at one place takes minutes. A repeat that is missed is only verified again. */
const MOST_WEIGHED = 20;

export interface MergedRound {
  findings: Finding[];
  repeats: { id: string; credit: Credit }[];
  moves: Move[];
}

export interface Known {
  /** How many findings the run has. */
  count: number;
  /** This run's unfixed findings whose code is unchanged, at the lines where it stands now. */
  standing: readonly Finding[];
  /** The same for what earlier runs settled. */
  recalled: readonly Finding[];
  fixed: readonly Finding[];
}

/** Sorts a round's claims into new findings and repeats of known ones. A fixed finding that comes back is new. */
export function mergeRound(claims: readonly LocatedClaim[], known: Known, credit: Credit): MergedRound {
  const merged: MergedRound = { findings: [], repeats: [], moves: [] };
  const distinct = withoutTwins(claims);
  const matches = matchKnown(distinct, known);
  for (const claim of distinct) {
    const earlier = matches.get(claim);
    const fresh = { ...claim, id: findingId(known.count + merged.findings.length), credits: [credit] };
    if (!earlier) {
      merged.findings.push({ ...fresh, standing: { status: 'new', reason: 'not verified yet' } });
      continue;
    }
    const move = moveOnRepeat(earlier, claim, credit);
    if (known.recalled.includes(earlier)) {
      const { severity, standing, origin, verifiedTwice } = earlier;
      merged.findings.push({ ...fresh, severity, standing, origin, verifiedTwice, ...move });
    } else {
      merged.repeats.push({ id: earlier.id, credit });
      if (move) merged.moves.push({ id: earlier.id, ...move });
    }
  }
  return merged;
}

export function findingId(findingsSoFar: number): string {
  return `F${findingsSoFar + 1}`;
}

/** A reviewer that lists two things at one place most likely means two. */
function withoutTwins(claims: readonly LocatedClaim[]): LocatedClaim[] {
  const kept: LocatedClaim[] = [];
  for (const claim of claims) {
    const twin = kept.find((other) => linesApart(other, claim) === 0 && isRepeat(other, claim));
    if (!twin) kept.push({ ...claim });
    else if (SEVERITIES.indexOf(claim.severity) < SEVERITIES.indexOf(twin.severity)) twin.severity = claim.severity;
  }
  return kept;
}

/** Each known finding answers for one claim at most, the nearest and most alike first: any other is a second bug. */
function matchKnown(claims: readonly LocatedClaim[], known: Known): Map<LocatedClaim, Finding> {
  const candidates = [...known.standing, ...known.recalled];
  const pairs = claims.flatMap((claim) => {
    let rival: number | undefined;
    return worthWeighing(claim, candidates).flatMap((finding) => {
      const apart = linesApart(finding, claim);
      const score = likeness(finding.claim, claim.claim);
      const isGraver = isSettled(finding) && isSerious(claim.severity) && !isSerious(finding.severity);
      if (score < (isGraver ? SAME_TERMS : likenessNeeded(apart))) return [];
      rival ??= Math.max(
        0,
        ...known.fixed.map((fixed) => (fixed.file === claim.file ? likeness(fixed.claim, claim.claim) : 0)),
      );
      const isFixedOneBack = apart > 0 ? rival >= score : rival > score;
      return isFixedOneBack ? [] : { claim, finding, apart, score };
    });
  });
  const matches = new Map<LocatedClaim, Finding>();
  const taken = new Set<Finding>();
  for (const { claim, finding } of pairs.sort(
    (first, second) => first.apart - second.apart || second.score - first.score,
  )) {
    if (matches.has(claim) || taken.has(finding)) continue;
    matches.set(claim, finding);
    taken.add(finding);
  }
  return matches;
}

export function likenessNeeded(linesBetween: number): number {
  return linesBetween > 0 ? SAME_ISSUE_NEARBY : SAME_ISSUE;
}

/** The findings near a claim. Of too many, those in the same terms and then the nearest. */
export function worthWeighing(claim: LocatedClaim, findings: readonly Finding[]): Finding[] {
  const near = findings.filter((finding) => {
    const apart = linesApart(finding, claim);
    return apart === 0 || (apart <= MAX_LINES_APART && finding.code?.owner === claim.code?.owner);
  });
  if (near.length <= MOST_WEIGHED) return near;
  near.sort((first, second) => linesApart(first, claim) - linesApart(second, claim));
  return unique([...near.filter((finding) => isRepeat(finding, claim)), ...near]).slice(0, MOST_WEIGHED);
}

function isRepeat(first: LocatedClaim, second: LocatedClaim): boolean {
  return compareAsRepeats(first.claim, second.claim) === SAME_TERMS;
}

/** Nothing, as a rule: settled stays settled. Only a disputed finding is verified again, once, for another reviewer. */
function moveOnRepeat(earlier: Finding, { severity }: LocatedClaim, credit: Credit): Omit<Move, 'id'> | undefined {
  const { standing, credits, verifiedTwice } = earlier;
  if (standing.disputed && !verifiedTwice && !credits.some(({ stage }) => stage === credit.stage))
    return { standing: { status: 'new', reason: 'raised again' }, verifiedTwice: true };
  if (standing.heldBack && !standing.isUsersChoice && severity === 'critical')
    return { severity, standing: { ...standing, status: 'open', settledIn: undefined } };
  // `--fail-on` goes by severity, so the first reviewer's mild label must not hide a later one's grave one.
  if (standing.status === 'open' && SEVERITIES.indexOf(severity) < SEVERITIES.indexOf(earlier.severity))
    return { severity, standing };
  // The verifier's doubt stands, and a grave finding in doubt is open.
  return standing.isDoubtful && isSerious(severity)
    ? { severity, standing: { status: 'open', reason: standing.reason, isUncertain: true } }
    : undefined;
}

export function linesApart(first: LocatedClaim, second: LocatedClaim): number {
  if (first.file !== second.file) return Number.POSITIVE_INFINITY;
  return Math.max(0, first.line - (second.endLine ?? second.line), second.line - (first.endLine ?? first.line));
}
