import { isSerious } from '../model/finding.ts';
import { groupBy } from '../model/group-by.ts';
import type { FindingReport } from '../model/report.ts';
import { count, plainLine, plainText } from '../model/text.ts';
import { marksOf } from './finding-words.ts';
import { type Paint, paintPatch } from './paint.ts';

const MAX_OUTPUT_LINES = 20;
const MAX_PATCH_LINES = 60;
const MAX_LINES_PER_RULE = 10;

/** A slight rule's findings are listed together, a line each, so that they do not bury the others. */
export function describeFindings(findings: readonly FindingReport[], paint: Paint): string[] {
  const isRoutine = ({ rule, severity, outcome }: FindingReport): boolean =>
    rule !== undefined && !isSerious(severity) && (outcome === 'open' || outcome === 'deferred');
  const groups = groupBy(findings, (finding) => (isRoutine(finding) ? `rule ${finding.rule}` : finding.id));
  return [...groups.values()].flatMap(([first, ...rest]) => {
    if (!first) return [];
    return isRoutine(first) ? describeRule(first, rest, paint) : describeFinding(first, paint);
  });
}

function describeRule(first: FindingReport, others: readonly FindingReport[], paint: Paint): string[] {
  const all = [first, ...others];
  const rest = all.length - MAX_LINES_PER_RULE;
  return [
    `${paint('bold', plainLine(first.rule ?? ''))} ${first.severity}, ${count(all.length, 'line')}`,
    ...all
      .slice(0, MAX_LINES_PER_RULE)
      .map((finding) =>
        [
          `    ${finding.id}`,
          describePlace(finding, paint),
          plainLine(finding.claim),
          ...paintMarks(finding, paint),
        ].join(' '),
      ),
    ...(rest > 0 ? [`    and ${rest} more; --format json lists them all`] : []),
    ...(first.fix ? [paint('dim', `    suggested: ${plainLine(first.fix)}`)] : []),
  ];
}

function describePlace({ file, line }: FindingReport, paint: Paint): string {
  return paint('cyan', plainLine(`${file}:${line}`));
}

function paintMarks(finding: FindingReport, paint: Paint): string[] {
  return marksOf(finding).map((mark) => paint('yellow', `[${mark}]`));
}

function describeFinding(finding: FindingReport, paint: Paint): string[] {
  const { id, severity, claim, sources, lenses, rule, outcome, reason, parkedPatch, failedCheck } = finding;
  const details = rule ? [rule] : lenses;
  const from = plainLine(`from ${sources.join(', ')}${details ? ` (${details.join(', ')})` : ''}`);
  return [
    [paint('bold', id), severity, describePlace(finding, paint), from, ...paintMarks(finding, paint)].join(' '),
    `    ${plainLine(claim)}`,
    paint('dim', `    ${plainLine(reason)}`),
    ...(outcome === 'open' ? describeRemedy(finding, paint) : []),
    ...(outcome === 'open' && failedCheck ? quoteOutput(failedCheck.output, paint).map((line) => `  ${line}`) : []),
    ...(parkedPatch ? [paint('dim', `    its patch is kept: ${plainLine(parkedPatch)}`)] : []),
  ];
}

function describeRemedy(finding: FindingReport, paint: Paint): string[] {
  const { fix, fixCheck, patch, patchFile, patchAlsoFixes, noPatchReason } = finding;
  const aside = (text: string): string => paint('dim', `    ${plainLine(text)}`);
  const checks = { unchanged: ' (checked)', refined: ' (refined)', unverifiable: ' (could not be checked)' };
  const shared = patchAlsoFixes ? `, which also fixes ${patchAlsoFixes.join(', ')}` : '';
  return [
    ...(fix ? [aside(`suggested${fixCheck ? checks[fixCheck.status] : ''}: ${fix}`)] : []),
    ...quotePatch(patch, paint).map((line) => `  ${line}`),
    ...(patchFile ? [aside(`for \`git apply\`${shared}: ${patchFile}`)] : []),
    ...(noPatchReason ? [aside(`no patch: ${noPatchReason}`)] : []),
  ];
}

export function quotePatch(patch: string | undefined, paint: Paint): string[] {
  const lines = patch ? paintPatch(patch, paint) : [];
  const rest = lines.length - MAX_PATCH_LINES;
  return [
    ...lines.slice(0, MAX_PATCH_LINES).map((line) => `  | ${line}`),
    ...(rest > 0 ? [`  | … and ${count(rest, 'more line')}`] : []),
  ];
}

export function quoteOutput(output: string, paint: Paint): string[] {
  const lines = output ? plainText(output).split('\n') : [];
  return lines.slice(-MAX_OUTPUT_LINES).map((line) => paint('dim', `  | ${line}`));
}
