import type { FindingReport, FollowUp, Report } from '../model/report.ts';
import { backticksAround, fenced, listSome, plainLine, plainText, shorten } from '../model/text.ts';
import { describeSizes } from './sizes.ts';
import { problemsOf, summarize } from './verdict-words.ts';

const FOLLOW_UP_LABELS: Record<FollowUp['kind'], string> = {
  'held-back': 'Held back',
  stopgap: 'Only patched over',
  deferred: 'Deferred',
};

function code(text: string): string {
  const line = plainLine(text);
  const ticks = backticksAround(line, 1);
  const padding = line.includes('`') ? ' ' : '';
  return `${ticks}${padding}${line}${padding}${ticks}`;
}

/** Outside text that keeps its code spans, and can make no markup, link, mention or issue reference. */
function prose(text: string): string {
  return plainLine(text)
    .split(/(`[^`]+`(?!`)|[\w.+-]{0,64}@[\w./-]*\w|(?:#|\bGH-)\d+|(?:\b\w{1,20}:\/\/|www\.)[^\s`]+)/)
    .map((part, index) =>
      index % 2 === 1 ? code(part.replaceAll('`', '')) : part.replace(/[\\`*_[\]<>&|~$#!]/g, '\\$&'),
    )
    .filter(Boolean)
    .reduce((joined, part) => `${joined}${joined.endsWith('`') && part.startsWith('`') ? ' ' : ''}${part}`, '');
}

function patchBlock(patch: string | undefined): string[] {
  return patch
    ? [
        '',
        ...fenced(plainText(patch), 'diff')
          .split('\n')
          .map((line) => `  ${line}`),
        '',
      ]
    : [];
}

function followUpLines({ kind, file, line, severity, claim, fix, reason, patch }: FollowUp): string[] {
  return [
    `- [ ] **${severity}** ${code(`${file}:${line}`)}: ${prose(claim)}`,
    `  - ${FOLLOW_UP_LABELS[kind]}: ${prose(reason)}`,
    ...(fix ? [`  - Suggested fix: ${prose(fix)}`] : []),
    ...patchBlock(patch),
  ];
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [`## ${title}\n\n${lines.join('\n').trimEnd()}`];
}

/** A task list for a tracker. It names no path of this machine. Empty when nothing was put off. */
export function renderFollowUps({ followUps, contract }: Report): string {
  const origin = contract ? [`Left out of the change: ${prose(shorten(contract.goal, 200))}`, ''] : [];
  return followUps.length === 0 ? '' : `${section('Follow-ups', [...origin, ...followUps.flatMap(followUpLines)])}\n`;
}

function findingLines({
  id,
  severity,
  file,
  line,
  claim,
  reason,
  outcome,
  reReviewed,
  disputed,
}: FindingReport): string[] {
  const mark = outcome === 'fixed' && !reReviewed ? ' (not re-reviewed)' : disputed ? ' (disputed)' : '';
  return [`- ${id} **${severity}** ${code(`${file}:${line}`)}${mark}: ${prose(claim)}`, `  - Reason: ${prose(reason)}`];
}

export function renderMarkdown(report: Report): string {
  const { verdict, mode, coverage, contract, stages, questions, checks, skippedFiles, notes } = report;
  const findingsThatAre = (outcome: FindingReport['outcome']): string[] =>
    report.findings.filter((finding) => finding.outcome === outcome).flatMap(findingLines);
  const sections = [
    `# lapping: ${verdict}`,
    prose(summarize(report)),
    problemsOf(report)
      .map(({ message, suggestion }) => `- **Next:** ${prose(`${message} ${suggestion}`)}`)
      .join('\n'),
    ...section('Change', [
      ...(mode ? [`- Covers: ${prose(`${coverage} (${mode})`)}`] : []),
      ...(contract ? [`- Goal: ${prose(shorten(contract.goal, 200))}`] : []),
      ...describeSizes(report.size).map((line) => `- ${line}`),
    ]),
    ...section(
      'Reviewers',
      stages.map(
        ({ name, model, status, reason }) =>
          `- ${code(name)}${model ? ` (${code(model)})` : ''}: ${status}; ${prose(reason)}`,
      ),
    ),
    ...section(
      'Questions',
      questions.flatMap(({ id, text, recommended, patch }) => [
        `- ${id}: ${prose(text)}`,
        `  - Recommended: **${recommended}**`,
        ...patchBlock(patch),
      ]),
    ),
    ...section('Open', findingsThatAre('open')),
    ...section('Fixed', findingsThatAre('fixed')),
    ...section('Rejected', findingsThatAre('rejected')),
    ...section(
      'Skipped files',
      skippedFiles.map(({ path, reason }) => `- ${code(path)} (${reason})`),
    ),
    ...section(
      'Checks',
      checks.map(
        ({ run, status, wasRedBefore }) =>
          `- ${code(run)}: ${status}${status === 'red' && wasRedBefore ? ', as it was before any fix' : ''}`,
      ),
    ),
    ...section(
      'Committed unreviewed',
      report.unreviewed.flatMap(({ commit, paths, patch }) => [
        `- ${code(commit.slice(0, 7))}: a hook changed ${listSome(paths.map(code))}`,
        ...patchBlock(patch),
      ]),
    ),
    ...section(
      'Notes',
      notes.map((note) => `- Note: ${prose(note)}`),
    ),
    renderFollowUps(report).trimEnd(),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}
