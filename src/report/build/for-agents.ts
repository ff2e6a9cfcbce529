import type { Objection } from '../../model/build.ts';
import { lastRuling } from '../../model/build-state.ts';
import { outputForAgents } from '../../model/check.ts';
import type { Claim, Finding } from '../../model/finding.ts';
import { currentChecks, type RunState } from '../../model/state.ts';
import type { BuildRound, Unit } from '../../model/unit.ts';
import { describeScores } from './rounds.ts';

function describeClaim({ severity, file, line, claim, evidence, fix }: Claim): string {
  return [
    `(${severity}) ${file}:${line}: ${claim}`,
    evidence && `Evidence: ${evidence}`,
    fix && `Suggested fix: ${fix}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function describeObjection({ text, output }: Objection): string {
  return output ? `${text}\n${output}` : text;
}

function numbered(items: readonly string[]): string {
  return items.map((item, index) => `${index + 1}. ${item}`).join('\n\n');
}

/** For a requirement, the review word for word. For a plan's step, only what blocks. Undefined in round 1. */
export function reviewForBuilder(unit: Unit, blocking: readonly Finding[]): string | undefined {
  const ruling = lastRuling(unit);
  if (!ruling) return undefined;
  const grade = unit.rounds.findLast((round) => round.grade)?.grade;
  const own = ruling.objections.map(describeObjection);
  const blockers = [...blocking.map((finding) => `${finding.id} ${describeClaim(finding)}`), ...own];
  if (unit.step && blockers.length > 0) return numbered(blockers);
  if (!grade) return numbered(own.length > 0 ? own : ['Nothing was changed, so the contract is not met.']);
  // Where nothing blocks a step but its scores, the review is all that explains them.
  const lead = unit.step && !grade.stop ? [`The scores are too low: ${describeScores(grade.scores)}. The review:`] : [];
  return [...lead, grade.text, ...(own.length > 0 ? ['lapping itself found:', numbered(own)] : [])].join('\n\n');
}

const STANCES = { fixed: 'fixed', declined: 'declined', silent: 'not answered' } as const;

export function describeAnswers({ answers }: BuildRound): string[] {
  return answers.map(({ id, stance, reason }) => `${id}: ${STANCES[stance]}${reason ? ` (${reason})` : ''}`);
}

/** All that the reviewer hears from the builder. */
export function builderReportOf(round: BuildRound): string {
  return [round.summary, describeAnswers(round).join('\n')].filter(Boolean).join('\n\n');
}

export function evidenceOf(state: RunState, { heldBack, trial, probe }: BuildRound): string {
  const tree = state.frozen?.tree;
  const checks = currentChecks(state).map(({ run, status, ...rest }) =>
    `The check \`${run}\` is ${status}.\n${outputForAgents(rest)}`.trim(),
  );
  return [
    ...(checks.length > 0 ? checks : ['No check ran, so no test is known to pass.']),
    ...heldBack.map(describeObjection),
    ...(trial && trial.tree === tree ? [trial.text] : []),
    ...(probe && probe.tree === tree
      ? probe.claims.map((claim) => `A tester has raised this, and you need not repeat it: ${describeClaim(claim)}`)
      : []),
  ].join('\n\n');
}
