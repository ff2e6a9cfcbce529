import type { Place } from '../model/excerpt.ts';
import type { Severity } from '../model/finding.ts';
import type { FindingReport, Report } from '../model/report.ts';
import { plainLine } from '../model/text.ts';
import { exactEdits, type LineEdit } from './exact-edit.ts';
import { describeFinding, describePatch, linesOf, pointToPatch, ruleIdOf } from './finding-words.ts';
import { renderStrictJson } from './json.ts';
import { applicablePatch, paragraph } from './markdown-text.ts';
import { describeProblems, describeStanding, isBlockedBeyondFindings, openFindings } from './standing.ts';

const LEVELS = { critical: 'ERROR', major: 'ERROR', minor: 'WARNING', nit: 'INFO' } as const;

/** Without columns, it holds its last line too. */
interface Range {
  start: { line: number };
  end: { line: number };
}

interface Diagnostic {
  /** reviewdog posts it as Markdown. */
  message: string;
  location?: { path: string; range: Range };
  severity: (typeof LEVELS)[Severity];
  code: { value: string };
  suggestions?: { range: Range; text: string }[];
  /** What its local reporter prints. */
  original_output: string;
}

/** By default reviewdog drops what is not on an added line, so the word that a run is unfinished is put on `addedLine`. */
export function renderRdjson(report: Report, addedLine?: Place): string {
  const open = openFindings(report);
  const edits = exactEdits(open);
  const diagnostics = [
    ...(isBlockedBeyondFindings(report) ? [verdictDiagnostic(report, addedLine)] : []),
    ...open.map((finding) => diagnosticOf(finding, report.run, edits.get(finding.id))),
  ];
  return renderStrictJson({ source: { name: 'lapping' }, diagnostics });
}

function rangeOf(first: number, last: number): Range {
  return { start: { line: first }, end: { line: last } };
}

function verdictDiagnostic(report: Report, place: Place | undefined): Diagnostic {
  const lines = [`lapping: ${report.verdict}. ${describeStanding(report)}`, ...describeProblems(report)];
  return {
    message: [...lines, ...(place ? ['This is about the whole change, not this line.'] : [])]
      .map(paragraph)
      .join('\n\n'),
    location: place && { path: place.file, range: rangeOf(place.line, place.line) },
    severity: 'ERROR',
    code: { value: `verdict/${report.verdict}` },
    original_output: plainLine(lines.join(' ')),
  };
}

function diagnosticOf(finding: FindingReport, run: string | null, edit: LineEdit | undefined): Diagnostic {
  const { file, severity, claim, patch } = finding;
  const [first, last] = linesOf(finding);
  const paragraphs = [
    ...describeFinding(finding, paragraph, patch ? [] : pointToPatch(finding, run)),
    ...(patch ? [`${paragraph(describePatch(finding))}:`] : []),
    ...(patch && !edit ? [applicablePatch(patch).join('\n')] : []),
  ];
  return {
    message: paragraphs.join('\n\n'),
    location: { path: file, range: rangeOf(first, last) },
    severity: LEVELS[severity],
    code: { value: ruleIdOf(finding) },
    suggestions: edit && [{ range: rangeOf(edit.first, edit.last), text: edit.lines.join('\n') }],
    original_output: plainLine(`${file}:${first}: ${severity}: ${claim} (${ruleIdOf(finding)})`),
  };
}
