import { isAtLeast, type Severity } from '../model/finding.ts';
import type { Report } from '../model/report.ts';
import { describeGap } from '../model/rule.ts';
import type { RunState } from '../model/state.ts';
import { count, listSome, plainLine } from '../model/text.ts';
import type { Paint } from './paint.ts';
import { describeFindings } from './text-findings.ts';

/** What the pre-commit hook made of a commit. It has no verdict, since it is no review. */
export interface CommitCheck extends Pick<Report, 'formatVersion' | 'findings' | 'skippedFiles' | 'notes'> {
  stopsCommit: boolean;
  failOn: Severity;
  filesRead: number;
}

export function toCommitCheck(report: Report, { plan, ruled }: RunState, failOn: Severity): CommitCheck {
  const { formatVersion, findings, skippedFiles, summary } = report;
  const notes = [...(plan.notes ?? []), ...(ruled?.gaps ?? []).map(describeGap)];
  const stopsCommit = findings.some(({ outcome, severity }) => outcome === 'open' && isAtLeast(severity, failOn));
  return { formatVersion, stopsCommit, failOn, filesRead: summary.filesReviewed, findings, skippedFiles, notes };
}

/** It is printed on every commit, so with nothing to say it is one line. */
export function describeCommitCheck(check: CommitCheck, paint: Paint): string[] {
  const skipped = check.skippedFiles.map(({ path, reason }) => `${path} (${reason})`);
  return [
    ...describeFindings(check.findings, paint),
    ...(skipped.length > 0 ? [plainLine(`lapping: skipped ${listSome(skipped)}.`)] : []),
    ...check.notes.map((note) => plainLine(`lapping: ${note}`)),
    ...conclude(check, paint),
  ];
}

function conclude({ stopsCommit, failOn, filesRead, findings }: CommitCheck, paint: Paint): string[] {
  if (stopsCommit) {
    return [
      paint('red', `lapping: a finding at ${failOn} or above stops this commit.`),
      `  ${paint('cyan', '→')} Mend it, or put the comment "lapping-allow RULE" on its line. \`git commit --no-verify\` skips the hook.`,
    ];
  }
  if (filesRead === 0) return ['lapping: this commit adds nothing new for the rules to read.'];
  const found = findings.length > 0 ? `nothing at ${failOn} or above` : 'nothing';
  return [`lapping: the rules found ${found} in ${count(filesRead, 'file')}. No model reviewed.`];
}
