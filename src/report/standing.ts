import type { Verdict } from '../model/outcome.ts';
import type { FindingReport, Report } from '../model/report.ts';
import { count } from '../model/text.ts';
import { NOT_REACHED } from './stages.ts';
import { problemsOf, summarize } from './verdict-words.ts';

const UNFINISHED: Partial<Record<Verdict, string>> = {
  error: 'The run ended in an error, so the change has not passed.',
  incomplete: 'The review is incomplete, so the change has not passed.',
  paused: 'The run stopped before its end, so the change has not passed.',
  mutated: 'A read-only agent changed its copy and the run was stopped, so the change has not passed.',
};

/** Why a finding that the report lacks may be in the code all the same. Undefined when the review is complete. */
export function whyUnfinished({ verdict, stages, truncated }: Report): string | undefined {
  if (verdict !== 'findings') return UNFINISHED[verdict];
  // As when a likely secret keeps the change from the models.
  const isCutShort = truncated || stages.some(({ status, reason }) => status === 'skipped' && reason === NOT_REACHED);
  return isCutShort ? 'The review did not get through the whole change, so there may be more to find.' : undefined;
}

/** What the verdict means and what the run came to, in sentences. */
export function describeStanding(report: Report): string {
  const summary = summarize(report).replace(/^[a-z]/, (letter) => letter.toUpperCase());
  return [whyUnfinished(report), summary].filter(Boolean).join(' ');
}

export function describeProblems(report: Report): string[] {
  return problemsOf(report).map(({ message, suggestion }) => `${message} ${suggestion}`);
}

export function openFindings({ findings }: Report): FindingReport[] {
  return findings.filter(({ outcome }) => outcome === 'open');
}

/** A list of its open findings would not say all that stands in its way. */
export function isBlockedBeyondFindings(report: Report): boolean {
  if (whyUnfinished(report)) return true;
  const hasRedCheck = report.checks.some(({ status }) => status !== 'green');
  return report.verdict === 'findings' && (hasRedCheck || openFindings(report).length === 0);
}

export function describeParts(parts: number | undefined): string[] {
  return parts && parts > 1 ? [`in ${count(parts, 'part')}`] : [];
}

/** What a list of findings alone would pass over in silence. */
export function describeAsides(report: Report): string[] {
  return [
    ...(report.verdict === 'empty' ? [`EMPTY: ${summarize(report)}`] : []),
    ...report.skippedFiles.map(({ path, reason }) => `Not reviewed: ${path} (${reason})`),
    ...report.notes,
  ];
}
