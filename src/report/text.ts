import type { Verdict } from '../model/outcome.ts';
import type { QuestionReport, Report, StageReport } from '../model/report.ts';
import { shortCommit } from '../model/short-ids.ts';
import { count, listSome, plainLine, shorten } from '../model/text.ts';
import { describeSteps } from './build/words.ts';
import { type Colour, type Paint, paintPatch } from './paint.ts';
import { describePanel } from './panel.ts';
import { describeSizes } from './sizes.ts';
import { describeSpending } from './spending.ts';
import { describeFindings, quoteOutput, quotePatch } from './text-findings.ts';
import { describeHelpers, OUTCOME_TITLES, problemsOf, summarize } from './verdict-words.ts';

const MAX_LISTED_FILES = 20;

export const VERDICT_COLOURS: Record<Verdict, Colour> = {
  pass: 'green',
  empty: 'dim',
  error: 'red',
  findings: 'yellow',
  incomplete: 'red',
  paused: 'yellow',
  mutated: 'red',
};

/** The report for a person. It ends with the verdict and the way on, where the eye lands. */
export function renderText(report: Report, paint: Paint): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : [[paint('bold', title), ...lines.map((line) => `  ${line}`)].join('\n')];
  const hasBegun = report.verdict !== 'empty' && report.stages.some(({ rounds }) => rounds.length > 0);
  const steps = report.build && describeSteps(report.build);
  const sections = [
    ...section('Build', steps?.length ? [...describeBuild(steps), ...describeSpending(report)] : []),
    ...section('Change', hasBegun && !steps ? describeChange(report) : []),
    ...section(
      'Reviewers',
      hasBegun && !steps
        ? [...describeStages(report.stages, paint), ...describeHelpers(report), ...describeSpending(report)]
        : [],
    ),
    ...section('Panel', hasBegun && report.panel ? describePanel(report.panel) : []),
    ...OUTCOME_TITLES.flatMap(([outcome, title]) =>
      section(
        title,
        describeFindings(
          report.findings.filter((finding) => finding.outcome === outcome),
          paint,
        ),
      ),
    ),
    ...section('Skipped files', describeSkipped(report)),
    ...section('Checks', hasBegun ? describeChecks(report, paint) : []),
    ...section(
      'Committed unreviewed',
      report.unreviewed.flatMap(({ commit, paths, patch }) => [
        plainLine(`${shortCommit(commit)}: a hook changed ${listSome(paths)}`),
        ...quotePatch(patch, paint),
      ]),
    ),
    ...section('Notes', report.notes.map(plainLine)),
    ...section('Trailers for your commit', report.trailers),
    ...section(
      'Questions',
      report.questions.flatMap((question) => describeQuestion(question, paint)),
    ),
    describeVerdict(report, paint).join('\n'),
  ];
  return `${sections.join('\n\n')}\n`;
}

function describeBuild(steps: ReturnType<typeof describeSteps>): string[] {
  return steps.flatMap(({ heading, lines }) => [plainLine(heading), ...lines.map((line) => `  ${plainLine(line)}`)]);
}

function describeChange(report: Report): string[] {
  const { mode, coverage, contract } = report;
  return [
    plainLine(`${mode}: ${coverage}`),
    ...(contract ? [`Goal: ${shorten(plainLine(contract.goal), 200)}`] : []),
    ...describeSizes(report),
  ];
}

function describeStages(stages: readonly StageReport[], paint: Paint): string[] {
  const width = Math.max(...stages.map(({ name }) => name.length));
  return stages.flatMap(({ name, agent, model, modelSource, status, reason, rounds }) => {
    const colour = status === 'clean' ? 'green' : status === 'findings' || status === 'skipped' ? 'yellow' : 'red';
    const history = rounds.length > 1 ? ` (${rounds.map((round) => round.status).join(', ')})` : '';
    const parts = rounds.find((round) => round.parts)?.parts;
    const effort = agent ? ` from ${agent}` : ` after ${count(rounds.length, 'round')}${history}`;
    const cached = rounds.length > 0 && rounds.every((round) => round.cached) ? ', cached' : '';
    const extent =
      rounds.length > 0 && modelSource !== null ? `${effort}${parts ? `, in ${parts} parts` : ''}${cached}` : '';
    return [
      `${name.padEnd(width)}  ${paint(colour, status)}${extent}: ${plainLine(reason)}`,
      ...(model ? [paint('dim', `${' '.repeat(width)}  model ${plainLine(`${model} (${modelSource})`)}`)] : []),
    ];
  });
}

function describeQuestion({ id, text, summary = [], patch, recommended, why }: QuestionReport, paint: Paint): string[] {
  return [
    `${paint('bold', id)} ${plainLine(text)}`,
    ...summary.map((line) => `    ${plainLine(line)}`),
    ...quotePatch(patch, paint),
    `    Recommended: ${paint('bold', recommended)} (${why})`,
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
    ...quoteOutput(output, paint),
  ]);
}

function describeVerdict(report: Report, paint: Paint): string[] {
  const { verdict, stopped, workDirectory } = report;
  const title = paint('bold', paint(VERDICT_COLOURS[verdict], verdict.toUpperCase()));
  const summary = summarize(report);
  return [
    ...(stopped?.detail ? [...paintPatch(stopped.detail, paint).map((line) => `  | ${line}`), ''] : []),
    summary ? `${title}: ${summary}` : title,
    ...problemsOf(report).flatMap(({ message, suggestion }) => [
      `  ${plainLine(message)}`,
      `  ${paint('cyan', '→')} ${plainLine(suggestion)}`,
    ]),
    ...(workDirectory
      ? [paint('dim', `  Run ${report.run}; its work directory is kept: ${plainLine(workDirectory)}`)]
      : []),
  ];
}
