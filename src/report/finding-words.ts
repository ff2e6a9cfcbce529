import type { FixCheck } from '../model/finding.ts';
import type { FindingReport } from '../model/report.ts';
import { count, listSome, unique } from '../model/text.ts';

const LAST_LINE = 2 ** 31 - 1;

const FIX_LABELS: Record<FixCheck['status'], string> = {
  unchanged: 'Suggested fix (checked)',
  refined: 'Suggested fix (refined)',
  unverifiable: 'Suggested fix (could not be checked)',
};

/** Whole numbers that any consumer takes. In a file that does not exist, a model's line is whatever it said. */
export function linesOf({ line, endLine = line }: Pick<FindingReport, 'line' | 'endLine'>): [number, number] {
  const clamp = (number: number, least: number): number => Math.min(Math.max(Math.trunc(number), least), LAST_LINE);
  return [clamp(line, 1), clamp(endLine, clamp(line, 1))];
}

export function placeOf({ file, line, endLine }: FindingReport): string {
  return `${file}:${line}${endLine && endLine > line ? `-${endLine}` : ''}`;
}

/** A rule's own id, or `review/` and a model's category. Consumers put it in addresses and markup unescaped. */
export function ruleIdOf({ rule, category }: FindingReport): string {
  const slug = (text: string): string => (text.match(/[\w.]+/g) ?? []).join('-').slice(0, 64);
  return rule ? rule.split('/').map(slug).join('/') || 'rule' : `review/${slug(category.toLowerCase()) || 'other'}`;
}

export function marksOf({ outcome, reReviewed, disputed, uncertain, recurring, settledIn }: FindingReport): string[] {
  return [
    ...(outcome === 'fixed' && !reReviewed ? ['not re-reviewed'] : []),
    ...(disputed ? ['disputed'] : []),
    ...(uncertain ? ['uncertain'] : []),
    ...(recurring ? ['recurring'] : []),
    ...(settledIn ? ['settled in an earlier run'] : []),
  ];
}

function describeOrigin({ rule, reason, sources, lenses = [] }: FindingReport): string | undefined {
  if (rule) return reason.includes(rule) ? undefined : `the rule ${rule}`;
  const through = lenses.length > 0 ? ` (${lenses.join(', ')})` : '';
  return `${unique(sources).join(', ')}${through}`;
}

export interface Fact {
  label: string;
  /** Outside text, which each format has to make inert. */
  text: string;
}

/** All that a report says of a finding besides its claim and its patch, so that no format forgets a part. */
export function factsOf(finding: FindingReport): Fact[] {
  const { evidence, reason, fix, fixCheck, noPatchReason, failedCheck, recurring } = finding;
  const facts: [string, string | undefined][] = [
    ['Evidence', evidence],
    ['Reason', reason],
    [fixCheck ? FIX_LABELS[fixCheck.status] : 'Suggested fix', fix],
    ['On that fix', fixCheck?.reason],
    ['No patch', noPatchReason],
    ['Its fix failed the check', failedCheck?.run],
    ['Recurring', recurring && `raised in ${count(recurring.runs, 'earlier run')}, first in ${recurring.since}`],
    ['Raised by', describeOrigin(finding)],
  ];
  return facts.flatMap(([label, text]) => (text ? { label, text } : []));
}

export function describePatch({ patchAlsoFixes = [] }: FindingReport): string {
  return `Patch that passed the gate${patchAlsoFixes.length > 0 ? `; it also fixes ${listSome(patchAlsoFixes)}` : ''}`;
}

/** For a format that does not hold the patch itself. */
export function pointToPatch({ patch, patchFile }: FindingReport, run: string | null): Fact[] {
  return patch || patchFile ? [{ label: 'Patch', text: `\`lapping show ${run} --format json\` names its file` }] : [];
}

/** The claim and its facts as lines, with outside text made inert by `quote`. */
export function describeFinding(
  finding: FindingReport,
  quote: (text: string) => string,
  more: readonly Fact[] = [],
): string[] {
  const marks = marksOf(finding);
  return [
    `${quote(finding.claim)}${marks.length > 0 ? ` (${marks.join(', ')})` : ''}`,
    ...[...factsOf(finding), ...more].map(({ label, text }) => `${label}: ${quote(text)}`),
  ];
}
