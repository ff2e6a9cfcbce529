import type { Problem } from '../model/error.ts';
import type { Verdict } from '../model/event.ts';
import type { Outcome } from '../model/finding.ts';
import type { FindingReport, Report, StageReport } from '../model/report.ts';
import { count, plainLine, plainText, shorten } from '../model/text.ts';
import { type Colour, type Paint, paintPatch } from './paint.ts';

const MAX_LISTED_FILES = 20;

const VERDICT_COLOURS: Record<Verdict, Colour> = {
  pass: 'green',
  empty: 'dim',
  error: 'red',
  findings: 'yellow',
  incomplete: 'red',
  paused: 'yellow',
  mutated: 'red',
};

const OUTCOME_TITLES: [Outcome, string][] = [
  ['open', 'Open'],
  ['fixed', 'Fixed'],
  ['deferred', 'Deferred'],
  ['rejected', 'Rejected'],
];

/** The report for a person. It ends with the verdict and the way on, where the eye lands. */
export function renderText(report: Report, paint: Paint): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : [[paint('bold', title), ...lines.map((line) => `  ${line}`)].join('\n')];
  const hasBegun = report.verdict !== 'empty' && report.stages.some(({ rounds }) => rounds.length > 0);
  const sections = [
    ...section('Change', hasBegun ? describeChange(report) : []),
    ...section('Reviewers', hasBegun ? [...describeStages(report.stages, paint), ...describeHelpers(report)] : []),
    ...OUTCOME_TITLES.flatMap(([outcome, title]) =>
      section(
        title,
        report.findings
          .filter((finding) => finding.outcome === outcome)
          .flatMap((finding) => describeFinding(finding, paint)),
      ),
    ),
    ...section('Skipped files', describeSkipped(report)),
    ...section('Checks', hasBegun ? describeChecks(report, paint) : []),
    ...section('Notes', report.notes.map(plainLine)),
    ...section('Trailers for your commit', report.trailers),
    describeVerdict(report, paint).join('\n'),
  ];
  return `${sections.join('\n\n')}\n`;
}

function describeChange({ mode, coverage, contract }: Report): string[] {
  return [plainLine(`${mode}: ${coverage}`), ...(contract ? [`Goal: ${shorten(plainLine(contract.goal), 200)}`] : [])];
}

function describeStages(stages: readonly StageReport[], paint: Paint): string[] {
  const width = Math.max(...stages.map(({ name }) => name.length));
  return stages.flatMap(({ name, model, modelSource, status, reason, rounds }) => {
    const colour = status === 'clean' ? 'green' : status === 'findings' || status === 'skipped' ? 'yellow' : 'red';
    const history = rounds.length > 1 ? ` (${rounds.map((round) => round.status).join(', ')})` : '';
    const extent = rounds.length > 0 && modelSource !== null ? ` after ${count(rounds.length, 'round')}${history}` : '';
    return [
      `${name.padEnd(width)}  ${paint(colour, status)}${extent}: ${plainLine(reason)}`,
      ...(model ? [paint('dim', `${' '.repeat(width)}  model ${plainLine(`${model} (${modelSource})`)}`)] : []),
    ];
  });
}

function describeHelpers({ helpers }: Report): string[] {
  return (['verify', 'fix'] as const).flatMap((role) => {
    const names = helpers
      .filter((helper) => helper.role === role)
      .map(({ agent, model, sameVendor }) => {
        const details = [...(model ? [model] : []), ...(sameVendor ? ['same vendor as the reviewer'] : [])];
        return details.length > 0 ? `${agent} (${details.join(', ')})` : agent;
      });
    return names.length > 0 ? plainLine(`${role === 'verify' ? 'Verified' : 'Fixed'} by ${names.join('; ')}`) : [];
  });
}

function describeFinding(finding: FindingReport, paint: Paint): string[] {
  const { id, severity, file, line, claim, sources, outcome, reason, parkedPatch } = finding;
  const marks = [
    ...(outcome === 'fixed' && !finding.reReviewed ? ['not re-reviewed'] : []),
    ...(finding.disputed ? ['disputed'] : []),
  ];
  return [
    [
      paint('bold', id),
      severity,
      paint('cyan', plainLine(`${file}:${line}`)),
      `from ${sources.join(', ')}`,
      ...marks.map((mark) => paint('yellow', `[${mark}]`)),
    ].join(' '),
    `    ${plainLine(claim)}`,
    paint('dim', `    ${plainLine(reason)}`),
    ...(parkedPatch ? [paint('dim', `    its patch is kept: ${plainLine(parkedPatch)}`)] : []),
  ];
}

function describeSkipped({ skippedFiles }: Report): string[] {
  const rest = skippedFiles.length - MAX_LISTED_FILES;
  return [
    ...skippedFiles.slice(0, MAX_LISTED_FILES).map(({ path, reason }) => plainLine(`${path} (${reason})`)),
    ...(rest > 0 ? [`and ${rest} more; --format json lists them all`] : []),
  ];
}

function describeChecks({ checks }: Report, paint: Paint): string[] {
  if (checks.length === 0) return ['No checks ran.'];
  return checks.flatMap(({ run, status, wasRedBefore, output }) => [
    `${paint(status === 'green' ? 'green' : 'red', status)} ${plainLine(run)}${status === 'red' && wasRedBefore ? ' (red before any fix)' : ''}`,
    ...(output
      ? plainText(output)
          .split('\n')
          .map((line) => paint('dim', `  | ${line}`))
      : []),
  ]);
}

function describeVerdict(report: Report, paint: Paint): string[] {
  const { verdict, stopped, error, obstacles, workDirectory } = report;
  const problems: Problem[] = stopped ? [stopped] : error ? [error] : obstacles;
  const title = paint('bold', paint(VERDICT_COLOURS[verdict], verdict.toUpperCase()));
  const summary = summarize(report);
  return [
    ...(stopped?.detail ? [...paintPatch(stopped.detail, paint).map((line) => `  | ${line}`), ''] : []),
    summary ? `${title}: ${summary}` : title,
    ...problems.flatMap(({ message, suggestion }) => [
      `  ${plainLine(message)}`,
      `  ${paint('cyan', '→')} ${plainLine(suggestion)}`,
    ]),
    ...(workDirectory
      ? [paint('dim', `  Run ${report.run}; its work directory is kept: ${plainLine(workDirectory)}`)]
      : []),
  ];
}

function summarize({ verdict, findings, commits, coverage, mode }: Report): string {
  if (verdict === 'empty') return plainLine(`there is no change to review (${coverage}).`);
  if (verdict === 'error' && findings.length === 0) return '';
  const tallies = OUTCOME_TITLES.flatMap(([outcome]) => {
    const amount = findings.filter((finding) => finding.outcome === outcome).length;
    return amount > 0 ? `${amount} ${outcome}` : [];
  });
  const fixed = findings.filter(({ outcome, rule }) => outcome === 'fixed' && !rule);
  const unread = fixed.filter(({ reReviewed }) => !reReviewed).length;
  return [
    // "No findings" beside any other verdict would read as clean.
    ...(tallies.length > 0 ? [`${tallies.join(', ')}.`] : verdict === 'pass' ? ['no findings.'] : []),
    ...(unread > 0 ? [`${count(unread, 'fix was', 'fixes were')} not re-reviewed.`] : []),
    ...(commits.length > 0
      ? [`Committed ${commits.map((id) => id.slice(0, 7)).join(', ')}.`]
      : mode === 'pre-commit' || fixed.length > 0
        ? ['Nothing was committed.']
        : []),
    ...(fixed.length > 0 ? ['`lapping diff` shows the fixes.'] : []),
  ].join(' ');
}
