import { isSerious, type Outcome } from '../model/finding.ts';
import type { FindingReport, FollowUp, Report, StageReport } from '../model/report.ts';
import { shortCommit } from '../model/short-ids.ts';
import { listSome, shorten } from '../model/text.ts';
import { describeSteps } from './build/words.ts';
import { describePatch, factsOf, marksOf, placeOf, pointToPatch } from './finding-words.ts';
import { type Entry, fitSections, type Section } from './fit-comment.ts';
import { applicablePatch, block, code, folded, paragraph, prose } from './markdown-text.ts';
import { describePanel } from './panel.ts';
import { describeSizes } from './sizes.ts';
import { describeParts, describeProblems, describeStanding } from './standing.ts';

/** The first line of every report, by which CI finds the comment that it posted before. */
export const COMMENT_MARKER = '<!-- lapping-report -->';

/** GitHub takes 65,536 characters. What is left over is for headings, folds and the line that says what was left out. */
const ROOM_IN_BYTES = 62_000;
const MAX_PROBLEMS = 8;
const LONGEST_PROBLEM = 800;
const LONGEST_BRIEF = 160;

const FOLLOW_UP_LABELS: Record<FollowUp['kind'], string> = {
  'held-back': 'Held back',
  stopgap: 'Only patched over',
  deferred: 'Deferred',
};

function inItem(lines: readonly string[]): string[] {
  return ['', ...lines.map((line) => `  ${line}`), ''];
}

function patchBlock(patch: string | undefined): string[] {
  return patch ? inItem(block(patch, 'diff')) : [];
}

function brieflyQuoted(text: string): string {
  return prose(shorten(text, LONGEST_BRIEF));
}

function plainEntries(lines: readonly string[]): Entry[] {
  return lines.map((line) => ({ lines: [`- ${line}`] }));
}

function followUpEntries({ followUps, contract }: Pick<Report, 'followUps' | 'contract'>): Entry[] {
  const entries = followUps.map(({ kind, file, line, severity, claim, fix, reason, patch }): Entry => {
    const start = `- [ ] **${severity}** ${code(`${file}:${line}`)}`;
    return {
      lines: [
        `${start}: ${prose(claim)}`,
        `  - ${FOLLOW_UP_LABELS[kind]}: ${prose(reason)}`,
        ...(fix ? [`  - Suggested fix: ${prose(fix)}`] : []),
        ...patchBlock(patch),
      ],
      brief: `${start}: ${brieflyQuoted(claim)}`,
    };
  });
  if (!contract || entries.length === 0) return entries;
  return [{ lines: [`Left out of the change: ${prose(shorten(contract.goal, 200))}`, ''] }, ...entries];
}

/** A task list for a tracker. It names no path of this machine. Empty when nothing was put off. */
export function renderFollowUps(report: Report): string {
  const lines = followUpEntries(report).flatMap((entry) => entry.lines);
  return lines.length === 0 ? '' : `## Follow-ups\n\n${lines.join('\n').trimEnd()}\n`;
}

function findingEntry(finding: FindingReport, run: string | null): Entry {
  const { id, severity, claim, outcome, patch } = finding;
  const marks = marksOf(finding);
  const start = `- ${prose(id)} **${severity}** ${code(placeOf(finding))}${marks.length > 0 ? ` (${marks.join(', ')})` : ''}`;
  const facts = [...factsOf(finding), ...(patch ? [] : pointToPatch(finding, run))].filter(
    ({ label }) => outcome === 'open' || label === 'Reason' || label === 'Raised by',
  );
  const summary = describePatch(finding).replace(/[^\w ;,]/g, '');
  return {
    lines: [
      `${start}: ${prose(claim)}`,
      ...facts.map(({ label, text }) => `  - ${label}: ${prose(text)}`),
      ...(patch ? inItem(folded(summary, applicablePatch(patch))) : []),
    ],
    brief: `${start}: ${brieflyQuoted(claim)}`,
    isUrgent: outcome === 'open' && isSerious(severity),
  };
}

function stageEntry({ name, agent, model, status, reason, rounds }: StageReport): Entry {
  const served = [agent, model].flatMap((text) => (text ? code(text) : []));
  const standing = [status, ...describeParts(rounds.at(-1)?.parts)].join(', ');
  const start = `- ${code(name)}${served.length > 0 ? ` (${served.join(', ')})` : ''}: ${standing}`;
  return { lines: [`${start}; ${prose(reason)}`], brief: `${start}; ${brieflyQuoted(reason)}` };
}

function sectionsOf(report: Report): Section[] {
  const { run, mode, coverage, contract, stages, panel, questions, checks, skippedFiles, notes } = report;
  const findingsThatAre = (outcome: Outcome): Entry[] =>
    report.findings.filter((finding) => finding.outcome === outcome).map((finding) => findingEntry(finding, run));
  return [
    {
      title: 'Change',
      entries: plainEntries([
        ...(mode ? [`Covers: ${prose(shorten(`${coverage} (${mode})`, 400))}`] : []),
        ...(contract ? [`Goal: ${prose(shorten(contract.goal, 200))}`] : []),
        ...describeSizes(report),
      ]),
    },
    {
      title: 'Build',
      entries: (report.build ? describeSteps(report.build) : []).map(({ heading, lines }) => ({
        lines: [`- ${paragraph(heading)}`, ...lines.map((line) => `  - ${prose(line)}`)],
        brief: `- ${brieflyQuoted(heading)}`,
      })),
    },
    {
      title: 'Questions',
      staysOpen: true,
      entries: questions.map(({ id, text, summary = [], recommended, patch }) => ({
        lines: [
          `- ${prose(id)}: ${prose(text)}`,
          ...summary.map((line) => `  - ${paragraph(line)}`),
          `  - Recommended: **${recommended}**`,
          ...patchBlock(patch),
        ],
        brief: `- ${prose(id)}: ${brieflyQuoted(text)}`,
        isUrgent: true,
      })),
    },
    { title: 'Open', staysOpen: true, entries: findingsThatAre('open') },
    { title: 'Fixed', entries: findingsThatAre('fixed') },
    { title: 'Rejected', entries: findingsThatAre('rejected') },
    { title: 'Reviewers', entries: stages.map(stageEntry) },
    { title: 'Panel', entries: plainEntries(panel ? describePanel(panel) : []) },
    {
      title: 'Skipped files',
      entries: plainEntries(skippedFiles.map(({ path, reason }) => `${code(path)} (${reason})`)),
    },
    {
      title: 'Checks',
      entries: plainEntries(
        checks.map(
          ({ run: command, status, wasRedBefore }) =>
            `${code(command)}: ${status}${status === 'red' && wasRedBefore ? ', as it was before any fix' : ''}`,
        ),
      ),
    },
    {
      title: 'Committed unreviewed',
      entries: report.unreviewed.map(({ commit, paths, patch }) => {
        const brief = `- ${code(shortCommit(commit))}: a hook changed ${listSome(paths.map(code))}`;
        return { lines: [brief, ...patchBlock(patch)], brief };
      }),
    },
    {
      title: 'Notes',
      entries: notes.map((note) => ({ lines: [`- Note: ${prose(note)}`], brief: `- Note: ${brieflyQuoted(note)}` })),
    },
    { title: 'Follow-ups', entries: followUpEntries(report) },
  ];
}

/** A pull request comment. */
export function renderMarkdown(report: Report): string {
  const problems = describeProblems(report);
  const head = [
    `${COMMENT_MARKER}\n# lapping: ${report.verdict}`,
    paragraph(shorten(describeStanding(report), LONGEST_PROBLEM)),
    [
      ...problems.slice(0, MAX_PROBLEMS).map((problem) => `- **Next:** ${prose(shorten(problem, LONGEST_PROBLEM))}`),
      ...(problems.length > MAX_PROBLEMS ? [`- … and ${problems.length - MAX_PROBLEMS} more`] : []),
    ].join('\n'),
  ].filter(Boolean);
  const { sections, leftOut } = fitSections(sectionsOf(report), ROOM_IN_BYTES - Buffer.byteLength(head.join('\n\n')));
  const whole = code(`${report.run ? `lapping show ${report.run} ` : ''}--format html`);
  const notice = `> **Not everything fits in one comment:** ${leftOut.join(', ')}. ${whole} has it all.`;
  return `${[...head, ...(leftOut.length > 0 ? [notice] : []), ...sections].join('\n\n')}\n`;
}
