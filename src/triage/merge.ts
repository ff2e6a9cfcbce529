import { type Credit, type Finding, isSerious, type Move, SEVERITIES } from '../model/finding.ts';
import type { LocatedClaim } from './locate.ts';

// High, because a wrong merge hides a bug, while a missed one costs a line in the verifier's list.
const SAME_WORDS = 0.75;
const FILLER_WORDS = new Set([
  'a',
  'an',
  'the',
  'is',
  'are',
  'be',
  'of',
  'to',
  'in',
  'on',
  'it',
  'this',
  'that',
  'and',
  'so',
]);

export interface MergedRound {
  findings: Finding[];
  repeats: { id: string; credit: Credit }[];
  moves: Move[];
}

/** Sorts a round's claims into new findings and repeats of known ones. A fixed finding that comes back is new. */
export function mergeRound(claims: readonly LocatedClaim[], known: readonly Finding[], credit: Credit): MergedRound {
  const merged: MergedRound = { findings: [], repeats: [], moves: [] };
  const standing = known.filter((finding) => finding.standing.status !== 'fixed' && !finding.rule);
  for (const claim of claims) {
    const twin = merged.findings.find((finding) => overlaps(finding, claim) && saysTheSame(finding, claim));
    const earlier = standing.find((finding) => isSameCode(finding, claim) && saysTheSame(finding, claim));
    if (twin) {
      if (SEVERITIES.indexOf(claim.severity) < SEVERITIES.indexOf(twin.severity)) twin.severity = claim.severity;
    } else if (earlier && !merged.repeats.some(({ id }) => id === earlier.id)) {
      merged.repeats.push({ id: earlier.id, credit });
      if (deservesSecondLook(earlier, claim, credit)) {
        merged.moves.push({
          id: earlier.id,
          severity: isSerious(earlier.severity) ? earlier.severity : claim.severity,
          standing: { status: 'new', reason: 'raised again' },
          verifiedTwice: true,
        });
      }
    } else if (!earlier || !overlaps(earlier, claim)) {
      const id = findingId(known.length + merged.findings.length);
      merged.findings.push({
        ...claim,
        id,
        credits: [credit],
        standing: { status: 'new', reason: 'not verified yet' },
      });
    }
  }
  return merged;
}

export function findingId(findingsSoFar: number): string {
  return `F${findingsSoFar + 1}`;
}

/** Once only: a disputed finding that another reviewer raises, or a slight one that comes back as serious. */
function deservesSecondLook(
  { standing, severity, credits, verifiedTwice }: Finding,
  claim: LocatedClaim,
  credit: Credit,
): boolean {
  if (verifiedTwice || standing.isUsersChoice || standing.heldBack) return false;
  const isSettled = standing.status === 'rejected' || standing.status === 'deferred';
  if (isSettled && isSerious(claim.severity) && !isSerious(severity)) return true;
  return standing.disputed === true && !credits.some(({ stage }) => stage === credit.stage);
}

function overlaps(first: LocatedClaim, second: LocatedClaim): boolean {
  return first.line <= (second.endLine ?? second.line) && second.line <= (first.endLine ?? first.line);
}

/** The same line of code, wherever fixes have moved it. A line that has been rewritten is judged anew. */
function isSameCode(known: LocatedClaim, claim: LocatedClaim): boolean {
  return known.anchor === claim.anchor || (known.line !== claim.line && overlaps(known, claim));
}

function saysTheSame(first: LocatedClaim, second: LocatedClaim): boolean {
  if (first.file !== second.file) return false;
  if (first.claim === second.claim) return true;
  const [these, those] = [wordsOf(first), wordsOf(second)];
  const shared = [...these].filter((word) => those.has(word)).length;
  return shared / (these.size + those.size - shared) >= SAME_WORDS;
}

// Every claim may be compared with every other, so each is split into words once.
const wordSets = new WeakMap<LocatedClaim, Set<string>>();

function wordsOf(located: LocatedClaim): Set<string> {
  const words =
    wordSets.get(located) ??
    new Set(
      located.claim
        .toLowerCase()
        .match(/[\p{L}\p{N}_]+/gu)
        ?.filter((word) => !FILLER_WORDS.has(word)),
    );
  wordSets.set(located, words);
  return words;
}
