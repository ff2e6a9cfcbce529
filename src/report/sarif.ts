import type { ArtifactLocation, Fix, Log, Message, Notification, ReportingDescriptor, Result } from 'sarif';
import { isCut } from '../model/change.ts';
import type { FindingReport, Report } from '../model/report.ts';
import { count } from '../model/text.ts';
import { exactEdits, type LineEdit } from './exact-edit.ts';
import { describeFinding, linesOf, pointToPatch, ruleIdOf } from './finding-words.ts';
import { renderStrictJson, wellFormed } from './json.ts';
import { paragraph } from './markdown-text.ts';
import { describeRule, messageText, SARIF_LEVELS, withoutPlaceholders } from './sarif-rules.ts';
import {
  describeProblems,
  describeStanding,
  isBlockedBeyondFindings,
  openFindings,
  whyUnfinished,
} from './standing.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

/** GitHub refuses a run with more. */
const MAX_RESULTS = 25_000;

/** Only open findings are results. GitHub ignores `suppressions`, so a suppressed result would open an alert. */
export function renderSarif(report: Report, tool: { version: string }): string {
  const open = openFindings(report).slice(0, MAX_RESULTS);
  const edits = exactEdits(open);
  const rules = new Map<string, ReportingDescriptor>();
  for (const finding of open) if (!rules.has(ruleIdOf(finding))) rules.set(ruleIdOf(finding), describeRule(finding));
  const ids = [...rules.keys()];
  const log: Log = {
    $schema: SCHEMA,
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'lapping', semanticVersion: tool.version, rules: [...rules.values()] } },
        invocations: [
          {
            // GitHub shows no alert from a failed analysis, and a secret that stopped the review is the one that it must.
            executionSuccessful: report.verdict === 'findings' || whyUnfinished(report) === undefined,
            toolExecutionNotifications: notificationsOf(report),
          },
        ],
        results: open.map((finding) => ({
          ruleId: ruleIdOf(finding),
          ruleIndex: ids.indexOf(ruleIdOf(finding)),
          ...resultOf(finding, report.run, edits.get(finding.id)),
        })),
        properties: { verdict: report.verdict, run: report.run, summary: report.summary, panel: report.panel },
      },
    ],
  };
  return renderStrictJson(log);
}

/** Relative to the repository's root, even where a model named an absolute path. */
function artifactAt(path: string): ArtifactLocation {
  const segments = wellFormed(path).split('/').filter(Boolean);
  return { uri: segments.map(encodeURIComponent).join('/') || '.', uriBaseId: '%SRCROOT%' };
}

function resultOf(finding: FindingReport, run: string | null, edit: LineEdit | undefined): Result {
  const { id, file, severity, fingerprint, sources, lenses, uncertain, recurring, fixCheck, patch } = finding;
  const [startLine, endLine] = linesOf(finding);
  const more = pointToPatch(finding, run);
  const message: Message = {
    text: describeFinding(finding, messageText, more).join('\n'),
    markdown: withoutPlaceholders(describeFinding(finding, paragraph, more).join('\n\n')),
  };
  return {
    level: SARIF_LEVELS[severity],
    message,
    locations: [{ physicalLocation: { artifactLocation: artifactAt(file), region: { startLine, endLine } } }],
    // GitHub reads only the first.
    partialFingerprints: { primaryLocationLineHash: fingerprint, 'lapping/v1': fingerprint },
    fixes: edit && [fixOf(file, edit)],
    properties: { id, severity, sources, lenses, uncertain, recurring, fixCheck: fixCheck?.status, patch },
  };
}

function fixOf(file: string, { first, last, lines }: LineEdit): Fix {
  const replacement = {
    deletedRegion: { startLine: first, startColumn: 1, endLine: last + 1, endColumn: 1 },
    insertedContent: { text: lines.map((line) => `${line}\n`).join('') },
  };
  return {
    description: { text: 'A patch that passed the gate' },
    artifactChanges: [{ artifactLocation: artifactAt(file), replacements: [replacement] }],
  };
}

function notificationsOf(report: Report): Notification[] {
  const notify = (level: Notification.level, text: string): Notification => ({
    level,
    message: { text: messageText(text) },
  });
  const level = isBlockedBeyondFindings(report) ? 'error' : 'note';
  const excess = openFindings(report).length - MAX_RESULTS;
  return [
    notify(level, `lapping: ${report.verdict}. ${describeStanding(report)}`),
    ...describeProblems(report).map((problem) => notify(level, problem)),
    ...(excess > 0 ? [notify('warning', `${count(excess, 'open finding')} of the least severe did not fit.`)] : []),
    ...report.skippedFiles.map((file) => ({
      ...notify(isCut(file) ? 'error' : 'note', `${file.path} was not reviewed (${file.reason}).`),
      locations: [{ physicalLocation: { artifactLocation: artifactAt(file.path) } }],
    })),
    ...report.notes.map((note) => notify('note', note)),
  ];
}
