import type { Severity } from '../model/finding.ts';
import type { FindingReport, Report } from '../model/report.ts';
import { count, listSome, plainLine, plainText } from '../model/text.ts';
import { describeFinding, linesOf, pointToPatch, ruleIdOf } from './finding-words.ts';
import { describeProblems, describeStanding, isBlockedBeyondFindings, openFindings } from './standing.ts';

type Level = 'error' | 'warning' | 'notice';

const LEVELS: Record<Severity, Level> = { critical: 'error', major: 'error', minor: 'warning', nit: 'notice' };
const MAX_LISTED_FILES = 50;

/** Workflow commands, one a line. The verdict comes first, since GitHub shows only the first few of each level. */
export function renderAnnotations(report: Report): string {
  const { verdict, skippedFiles, notes } = report;
  const skipped = skippedFiles.map(({ path, reason }) => `${path} (${reason})`);
  const standing = [
    describeStanding(report),
    ...describeProblems(report),
    ...(skipped.length > 0 ? [`Skipped ${count(skipped.length, 'file')}: ${listSome(skipped, MAX_LISTED_FILES)}`] : []),
    ...notes,
  ];
  const level = isBlockedBeyondFindings(report) ? 'error' : 'notice';
  return [
    command(level, { title: `lapping: ${verdict}` }, standing.map(plainLine)),
    ...openFindings(report).map((finding) => annotationOf(finding, report.run)),
  ].join('');
}

function annotationOf(finding: FindingReport, run: string | null): string {
  const { id, file, severity } = finding;
  const [line, endLine] = linesOf(finding);
  return command(
    LEVELS[severity],
    { file, line, endLine, title: `lapping ${id}: ${severity}, ${ruleIdOf(finding)}` },
    describeFinding(finding, plainLine, pointToPatch(finding, run)),
  );
}

/** The runner decodes exactly these in a message, and those with `:` and `,` in a property. */
function command(level: Level, properties: Record<string, string | number>, lines: readonly string[]): string {
  const pairs = Object.entries(properties).map(
    ([name, value]) => `${name}=${plainText(String(value).replace(/[%\r\n:,]/g, encodeURIComponent))}`,
  );
  return `::${level} ${pairs.join(',')}::${lines.join('\n').replace(/[%\r\n]/g, encodeURIComponent)}\n`;
}
