import type { Ruling } from '../../model/build.ts';
import { buildPlanOf, capOf } from '../../model/build-state.ts';
import type { Credit } from '../../model/finding.ts';
import { describeSeat } from '../../model/seat.ts';
import { currentChecks, findingsWithIds, type RunState } from '../../model/state.ts';
import { count, listSome, shorten } from '../../model/text.ts';
import type { BuildRound, Unit } from '../../model/unit.ts';

const MAX_SUMMARISED = 10;

export function describeCredit({ stage, model }: Credit): string {
  return describeSeat({ agent: stage, model });
}

export function describeScores(scores: Record<string, number>): string {
  return Object.entries(scores)
    .map(([axis, score]) => `${axis} ${score}`)
    .join(', ');
}

/** Cut, not rounded: 7.46 must not read as a 7.5 that failed to round up. */
function describeMean(mean: number): string {
  return String(Math.floor(mean * 100 + 1e-6) / 100);
}

/** What a round came to, on one line. */
export function describeRuling(state: RunState, { grade }: BuildRound, ruling: Ruling): string {
  const { verdict, mean, blocking, objections, tree } = ruling;
  const checks = currentChecks(state, tree);
  const others = objections
    .filter(({ kind }) => kind !== 'check')
    .map(({ kind, subject }) => (kind === 'held-back' ? `${subject} held back` : subject));
  const isRed = objections.some(({ kind }) => kind === 'check');
  return [
    verdict,
    mean === undefined || !grade ? 'not scored' : `${describeMean(mean)}/10 (${describeScores(grade.scores)})`,
    blocking.length > 0 ? `${blocking.length} blocking (${listSome(blocking)})` : 'no blocking finding',
    isRed ? 'checks red' : checks.length > 0 ? 'checks green' : 'no check ran',
    ...(others.length > 0 ? [listSome(others, 3)] : []),
  ].join('; ');
}

export function statusLine(state: RunState, unit: Unit, round: BuildRound, ruling: Ruling): string {
  const where = unit.step ? `Step ${unit.step.number}, round` : 'Round';
  return `${where} ${round.number}/${Math.max(round.number, capOf(state, unit))}: ${describeRuling(state, round, ruling)}`;
}

/** Where things stand, what blocks, and each side's word on it. */
export function summaryForOwner(state: RunState, { rounds }: Unit, ruling: Ruling): string[] {
  const { threshold } = buildPlanOf(state);
  const round = rounds.at(-1);
  const means = rounds.flatMap((each) => (each === round ? ruling : each.ruling)?.mean ?? []).map(describeMean);
  const findings = findingsWithIds(state, ruling.blocking);
  const blockers = [
    ...findings.map(({ id, severity, file, line, claim }) => {
      const answer = round?.answers.find((each) => each.id === id && each.stance === 'declined');
      return `${id} ${severity} ${file}:${line}: ${shorten(claim, 300)}${answer ? ` (The builder declined: ${shorten(answer.reason ?? '', 300)})` : ''}`;
    }),
    ...ruling.objections.map(({ kind, text, output }) =>
      kind === 'hook' ? `${text} ${shorten(output ?? '', 500)}` : text,
    ),
  ];
  const rest = blockers.length - MAX_SUMMARISED;
  return [
    ...(means.length > 0 ? [`Mean score by round: ${means.join(', ')}; the threshold is ${threshold}.`] : []),
    ...blockers.slice(0, MAX_SUMMARISED),
    ...(rest > 0 ? [`And ${count(rest, 'more problem')}.`] : []),
    ...(ruling.objections.some(({ path }) => path)
      ? ['If an edit that was held back is wanted, make it yourself and run `lapping resume`.']
      : []),
    ...(round?.summary ? [`The builder's last report: ${shorten(round.summary, 500)}`] : []),
  ];
}
