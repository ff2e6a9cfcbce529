import { buildPlanOf, lastRuling, nameOf } from '../../model/build-state.ts';
import { outcomeOf } from '../../model/finding.ts';
import { isFromRuleSet } from '../../model/rule.ts';
import { currentChecks, type RunState } from '../../model/state.ts';
import { count, plainLine, shorten } from '../../model/text.ts';
import { acceptingAgent, type BuildRound, type Unit } from '../../model/unit.ts';
import { describeDecider } from '../../model/widening.ts';
import { defuseSubject } from '../defuse.ts';
import { block, code, prose } from '../markdown-text.ts';
import { describeAnswers } from './for-agents.ts';
import { describeCredit, describeRuling } from './rounds.ts';

const LONGEST_SLUG = 40;

/** For a file and a branch, as in `2-add-the-orders-table`. */
export function slugOf({ step, title }: Pick<Unit, 'step' | 'title'>): string {
  const words = title
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, ' ')
    .trim();
  const slug = shorten(words, LONGEST_SLUG).replace('…', '').replaceAll(' ', '-');
  return `${step?.number ?? 1}-${slug || 'step'}`;
}

export const BRANCH_PREFIX = 'lapping/';

export function branchFor(unit: Pick<Unit, 'step' | 'title'>): string {
  return `${BRANCH_PREFIX}${slugOf(unit)}`;
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [`## ${title}`, lines.join('\n')];
}

function describeOutcome(unit: Unit): string {
  const rounds = count(unit.rounds.length, 'round');
  const agent = acceptingAgent(unit);
  return unit.outcome === 'approved'
    ? `**PASS** after ${rounds}.`
    : `**Accepted by ${agent ? prose(describeDecider(agent)) : 'the owner'}** after ${rounds}, without a PASS.`;
}

function describeRound(state: RunState, round: BuildRound): string[] {
  const { number, builder, summary, grade, ruling, refusals, trial, probe } = round;
  const facts = [
    ...(ruling ? [describeRuling(state, round, ruling)] : []),
    ...(ruling?.reason ? [`Stopped, as ${ruling.reason}`] : []),
    `Built by ${describeCredit(builder)}`,
    ...refusals.map(({ agent, model, reason }) => `REFUSED by ${model ?? agent}: ${reason}`),
    ...(grade ? [`Reviewed by ${describeCredit(grade.reviewer)} at commit ${grade.commit?.slice(0, 12)}`] : []),
    ...(probe
      ? [
          probe.tester
            ? `Tested by ${describeCredit(probe.tester)}: ${count(probe.claims.length, 'finding')}`
            : 'The tester did not make its pass',
        ]
      : []),
    ...(trial && trial.outcome !== 'passes' ? [trial.text] : []),
    ...(ruling?.objections.map(({ text }) => text) ?? []),
    ...describeAnswers(round).map((answer) => `The builder's answer to ${answer}`),
  ];
  return [
    `### Round ${number}`,
    '',
    ...facts.map((fact) => `- ${prose(fact)}`),
    ...(summary ? ['', ...block(summary, 'text')] : []),
    '',
  ];
}

function sectionsOf(state: RunState, unit: Unit): string[] {
  const findings = state.findings.filter(
    (finding) => unit.findingIds.includes(finding.id) || (isFromRuleSet(finding) && !finding.isGone),
  );
  const checks = currentChecks(state, lastRuling(unit)?.tree);
  return [
    ...section('Goal', unit.isPlanIgnored ? [] : block(unit.contract?.goal ?? unit.request, 'text')),
    ...section('Done when', unit.contract?.doneWhen.map((item) => `- ${prose(item)}`) ?? []),
    ...section(
      'From the owner',
      unit.guidance.map((text) => `- ${prose(text)}`),
    ),
    ...section(
      'Checks',
      checks.length === 0
        ? ['No check ran.']
        : checks.map(
            ({ run, status, isFresh }) =>
              `- ${code(run)}: ${status}, run by lapping in ${isFresh ? 'a fresh copy' : 'the working tree'}`,
          ),
    ),
    ...section(
      'Findings',
      findings.map((finding) => {
        const { id, severity, file, line, claim, standing } = finding;
        return `- ${id} **${severity}** ${code(`${file}:${line}`)}: ${prose(claim)} (${outcomeOf(finding)}: ${prose(standing.reason)})`;
      }),
    ),
    ...section(
      'Rounds',
      unit.rounds.flatMap((round) => describeRound(state, round)),
    ),
  ];
}

/** The file that a step's end commits. It is public, so it names no path of this machine. */
export function renderRecord(state: RunState, unit: Unit, date: string): string {
  const head = [
    `# ${nameOf(unit)}: ${prose(unit.title)}`,
    `${describeOutcome(unit)} Built and reviewed by models, ${date}.`,
  ];
  return finish(state, [...head, ...sectionsOf(state, unit)]);
}

export function renderPullRequest(state: RunState, unit: Unit): { title: string; body: string } {
  const { planFile = '' } = buildPlanOf(state);
  const lead = `${nameOf(unit)} of ${code(planFile)}. ${describeOutcome(unit)} Built and reviewed by models; the record is ${code(unit.record ?? '')}.`;
  const body = finish(state, [lead, ...sectionsOf(state, unit)]);
  return {
    title: shorten(defuseSubject(plainLine(unit.title)), 200),
    // GitHub takes 65,536 characters.
    body: body.length > 60_000 ? finish(state, [lead]) : body,
  };
}

function finish({ workDirectory }: RunState, paragraphs: readonly string[]): string {
  const text = `${paragraphs.join('\n\n').trimEnd()}\n`;
  if (!workDirectory) return text;
  return [workDirectory, prose(workDirectory)]
    .flatMap((folder) => [`${folder}/builder/copy/`, `${folder}/copy/`, folder])
    .reduce((rest, path) => rest.replaceAll(path, ''), text);
}
