import type { Wording } from './read.ts';

// The size, in weighted terms, at which a claim counts as half brief.
const BRIEF = 7;
const SHORTEST_OPENING = 3;

/** Signs for and against two findings being one. Each is the same whichever finding comes first. */
export type Evidence = {
  /** Always 1, so that its weight is the odds before any sign is read. */
  prior: number;
  sharedTerms: number;
  /** The terms that only one uses, in the text with fewer of them. None, if a claim merely has words added. */
  unsharedTerms: number;
  /** Brief claims about one line share their subject whether or not they share a bug. */
  brevity: number;
  /** Each starts from an identifier that the other never mentions. */
  otherLeadingName: number;
  sharedKinds: number;
  /** A brief claim has little else to go on than its kind of defect. */
  sharedKindsWhenBrief: number;
  otherKinds: number;
  /** Both open by describing the code in the same words, then part ways. */
  forkedOpening: number;
};

export function gatherEvidence(first: Wording, second: Wording): Evidence {
  const sharedKinds = cosine(first.kinds, second.kinds);
  const brevity = 1 / (1 + (Math.max(first.size, second.size) / BRIEF) ** 4);
  return {
    prior: 1,
    sharedTerms: Math.log1p(sharedWeight(first, second)),
    unsharedTerms: Math.log1p(Math.min(unsharedWeight(first, second), unsharedWeight(second, first))),
    brevity,
    otherLeadingName: Number(leadsWithOwnName(first, second) && leadsWithOwnName(second, first)),
    sharedKinds,
    sharedKindsWhenBrief: sharedKinds * brevity,
    otherKinds: Number(sharedKinds === 0 && first.kinds.size > 0 && second.kinds.size > 0),
    forkedOpening: sharedKinds === 0 ? divergenceAfterOpening(first, second) : 0,
  };
}

/** The share of all their terms that both use. */
export function termOverlap(first: Wording, second: Wording): number {
  const shared = sharedWeight(first, second);
  return shared / (first.size + second.size - shared);
}

/** Summed in sorted order, so that rounding cannot depend on which text came first. */
function sharedWeight(first: Wording, second: Wording): number {
  return [...first.weights]
    .filter(([term]) => second.weights.has(term))
    .map(([term, weight]) => Math.min(weight, second.weights.get(term) ?? 0))
    .sort((one, other) => one - other)
    .reduce((sum, weight) => sum + weight, 0);
}

function unsharedWeight({ weights }: Wording, other: Wording): number {
  return [...weights].reduce((sum, [term, weight]) => (other.weights.has(term) ? sum : sum + weight), 0);
}

function leadsWithOwnName({ names: [leading = []] }: Wording, other: Wording): boolean {
  return leading.some((term) => !other.weights.has(term));
}

function divergenceAfterOpening(first: Wording, second: Wording): number {
  const fork = first.sequence.findIndex((term, at) => term !== second.sequence[at]);
  if (fork < SHORTEST_OPENING || fork === second.sequence.length) return 0;
  const opening = new Set(first.sequence.slice(0, fork));
  const rest = ({ sequence }: Wording): Set<string> => new Set(sequence.filter((term) => !opening.has(term)));
  return 1 - cosine(rest(first), rest(second));
}

function cosine(these: ReadonlySet<string>, those: ReadonlySet<string>): number {
  const shared = [...these].filter((member) => those.has(member)).length;
  return shared === 0 ? 0 : shared / Math.sqrt(these.size * those.size);
}
