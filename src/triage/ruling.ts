import type { Objection, Ruling } from '../model/build.ts';
import { shorten } from '../model/text.ts';
import type { BuildRound } from '../model/unit.ts';

/** Raised, and back twice. */
const APPEARANCES_TO_STOP = 3;
const DISAGREEMENTS_TO_STOP = 2;

export interface RoundFacts {
  tree: string;
  round: BuildRound;
  /** The rounds before it, since the owner last had a say. */
  earlier: readonly BuildRound[];
  blocking: string[];
  objections: Objection[];
  isEmpty: boolean;
  threshold: number;
  /** A plan runs unattended for long, so it stops when it is going round in circles. */
  stopsByItself: boolean;
}

function meanOf(scores: Record<string, number>): number | undefined {
  const values = Object.values(scores);
  // Sums such as 7.1 + 7.9 are off by a hair, which must not decide a rounding.
  return values.length > 0
    ? Number((values.reduce((sum, value) => sum + value) / values.length).toFixed(6))
    : undefined;
}

/** The only route to PASS. It reads numbers and lists, and nobody's opinion of them. */
export function rule(facts: RoundFacts): Ruling {
  const { tree, round, blocking, objections, threshold } = facts;
  const grade = round.grade?.tree === tree ? round.grade : undefined;
  const mean = grade && meanOf(grade.scores);
  const ruling = { tree, mean, blocking, objections };
  if (grade?.stop) return { ...ruling, verdict: 'STOP', reason: `the reviewer asks for you: ${grade.stop}` };
  if (mean !== undefined && Math.round(mean) >= threshold && blocking.length + objections.length === 0)
    return { ...ruling, verdict: 'PASS' };
  const reason = reasonToStop(facts);
  return reason ? { ...ruling, verdict: 'STOP', reason } : { ...ruling, verdict: 'FIX' };
}

function reasonToStop({
  round,
  earlier,
  blocking,
  objections,
  isEmpty,
  stopsByItself,
}: RoundFacts): string | undefined {
  if (isEmpty && objections.length === 0) return 'the builder changed nothing';
  const lastHeld = earlier.at(-1)?.heldBack.map(({ path }) => path) ?? [];
  const insisted = objections.find(({ path }) => path !== undefined && lastHeld.includes(path));
  if (insisted) return `the builder has twice needed an edit to ${insisted.path} that only you can allow`;
  const complaint = objections.find(({ kind }) => kind === 'hook')?.output;
  if (complaint !== undefined && complaint === earlier.at(-1)?.rejection?.output)
    return 'the pre-commit hook has twice refused the work in the same words';
  if (!stopsByItself) return undefined;
  const disputed = disputedIn(round).filter((id) => blocking.includes(id));
  const disagreements = earlier.filter((each) => disputedIn(each).length > 0).length + 1;
  if (disputed.length > 0 && disagreements >= DISAGREEMENTS_TO_STOP)
    return `the builder and the reviewer have disagreed twice, now over ${disputed.join(', ')}`;
  const raised = (round.grade?.raised ?? []).filter((id) => blocking.includes(id));
  const returning = problemsOf(raised, objections).find(
    (problem) =>
      earlier.filter(({ grade, ruling }) => problemsOf(grade?.raised, ruling?.objections).includes(problem)).length +
        1 >=
      APPEARANCES_TO_STOP,
  );
  return returning && `a problem has returned twice: ${shorten(returning, 200)}`;
}

function problemsOf(raised: readonly string[] = [], objections: readonly Objection[] = []): string[] {
  return [...raised, ...objections.map(({ subject }) => subject)];
}

/** The findings that the builder declined and the reviewer then raised again. */
function disputedIn({ answers, grade }: BuildRound): string[] {
  return answers.flatMap(({ id, stance }) => (stance === 'declined' && grade?.raised.includes(id) ? id : []));
}
