import type { Helper } from '../model/call.ts';
import type { Problem } from '../model/error.ts';
import type { Outcome } from '../model/finding.ts';
import type { Report } from '../model/report.ts';
import { shortCommit } from '../model/short-ids.ts';
import { count, plainLine } from '../model/text.ts';
import { summarizeBuild } from './build/words.ts';

export const OUTCOME_TITLES: [Outcome, string][] = [
  ['open', 'Open'],
  ['fixed', 'Fixed'],
  ['deferred', 'Deferred'],
  ['rejected', 'Rejected'],
];

const HELPER_TITLES: [Helper['role'], string][] = [
  ['verify', 'Verified'],
  ['refine', 'Proposed fixes checked'],
  ['fix', 'Fixed'],
];

/** Why the run did not pass, each with its way on. */
export function problemsOf({ stopped, error, obstacles }: Report): Problem[] {
  return stopped ? [stopped] : error ? [error] : obstacles;
}

export function summarize(report: Report): string {
  const { run, verdict, failOn, findings, helpers, commits, coverage, mode, followUps } = report;
  if (report.build) return plainLine(summarizeBuild(report, report.build));
  const isReview = failOn !== undefined;
  if (verdict === 'empty') return plainLine(`there is no change to review (${coverage}).`);
  if (verdict === 'error' && findings.length === 0) return '';
  const tallies = OUTCOME_TITLES.flatMap(([outcome]) => {
    const amount = findings.filter((finding) => finding.outcome === outcome).length;
    return amount > 0 ? `${amount} ${outcome}` : [];
  });
  // What a rule found is also fixed when the user takes the line out, which is no fix of this run's.
  const hasFixer = helpers.some(({ role }) => role === 'fix');
  const fixed = findings.filter(({ outcome, rule }) => outcome === 'fixed' && (!rule || hasFixer));
  const unread = fixed.filter(({ reReviewed }) => !reReviewed).length;
  return [
    // "No findings" beside any other verdict would read as clean.
    ...(tallies.length > 0 ? [`${tallies.join(', ')}.`] : verdict === 'pass' ? ['no findings.'] : []),
    ...(verdict === 'pass' && isReview && findings.some(({ outcome }) => outcome === 'open')
      ? [`Nothing open is ${failOn} or above.`]
      : []),
    ...(unread > 0 ? [`${count(unread, 'fix was', 'fixes were')} not re-reviewed.`] : []),
    ...(commits.length > 0
      ? [`Committed ${commits.map(shortCommit).join(', ')}.`]
      : (mode === 'pre-commit' && !isReview) || fixed.length > 0
        ? ['Nothing was committed.']
        : []),
    ...(fixed.length > 0 ? ['`lapping diff` shows the fixes.'] : []),
    ...(followUps.length > 0
      ? [
          `\`lapping follow-ups${isReview ? ` ${run}` : ''}\` prints ${count(followUps.length, 'follow-up')} for your tracker.`,
        ]
      : []),
  ].join(' ');
}

export function describeHelpers({ helpers, failOn }: Report): string[] {
  return HELPER_TITLES.flatMap(([role, title]) => {
    const names = helpers
      .filter((helper) => helper.role === role)
      .map(({ agent, model, sameVendor }) => {
        const details = [...(model ? [model] : []), ...(sameVendor ? ['same vendor as the reviewer'] : [])];
        return details.length > 0 ? `${agent} (${details.join(', ')})` : agent;
      });
    const isSuggestion = role === 'fix' && failOn !== undefined;
    return names.length > 0 ? plainLine(`${isSuggestion ? 'Patches' : title} by ${names.join('; ')}`) : [];
  });
}
