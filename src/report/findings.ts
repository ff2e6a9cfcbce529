import { claimOf, type Finding, LENSES, outcomeOf } from '../model/finding.ts';
import type { FindingReport } from '../model/report.ts';
import { isFromRuleSet } from '../model/rule.ts';
import { SEVERITIES } from '../model/severities.ts';
import { type RunState, suggestionFor } from '../model/state.ts';
import { unique } from '../model/text.ts';
import { fingerprintsOf } from './fingerprints.ts';

export function reportFindings(state: RunState, findings: readonly Finding[]): FindingReport[] {
  const fingerprints = fingerprintsOf(findings);
  return findings.map((finding) => reportFinding(state, finding, fingerprints.get(finding.id) ?? ''));
}

export function bySeverityAndPlace(first: Finding, second: Finding): number {
  const byFile = Number(first.file > second.file) - Number(first.file < second.file);
  return SEVERITIES.indexOf(first.severity) - SEVERITIES.indexOf(second.severity) || byFile || first.line - second.line;
}

function reportFinding(state: RunState, finding: Finding, fingerprint: string): FindingReport {
  const { id, rule, credits, standing } = finding;
  const lenses = LENSES.filter((lens) => credits.some((credit) => credit.lens === lens));
  const outcome = outcomeOf(finding);
  const prefix = standing.heldBack
    ? 'held back: '
    : standing.status === 'confirmed'
      ? 'confirmed, not fixed yet: '
      : '';
  return {
    ...claimOf(finding),
    sources: unique(credits.map(({ stage }) => stage)),
    lenses: lenses.length > 0 ? lenses : undefined,
    rule,
    outcome,
    reason: `${prefix}${standing.reason}`,
    // A secret that is gone was found gone by a scan of the new code.
    reReviewed:
      outcome === 'fixed' && (state.fixes.findLast(({ ids }) => ids.includes(id))?.isReReviewed ?? rule !== undefined),
    disputed: standing.disputed,
    parkedPatch: standing.parked?.patchFile,
    breaches: standing.breaches,
    failedCheck: standing.failedCheck,
    settledIn: standing.settledIn,
    decidedBy: standing.decidedBy,
    fingerprint,
    uncertain: standing.isUncertain,
    fixCheck: standing.fixCheck && { status: standing.fixCheck.status, reason: standing.fixCheck.reason },
    recurring: state.recurrences[id],
    ...(state.plan.suggest && outcome === 'open' && reportSuggestion(state, finding)),
  };
}

function reportSuggestion(state: RunState, finding: Finding): Partial<FindingReport> {
  const { status, patch, patchFile, alsoFixes = [], reason, breaches } = suggestionFor(state, finding) ?? {};
  if (status === 'attached') return { patch, patchFile, patchAlsoFixes: alsoFixes.length > 0 ? alsoFixes : undefined };
  if (finding.isAdvice) return {};
  const isFixable = finding.standing.isFixable || isFromRuleSet(finding);
  const unasked = isFixable
    ? 'the fixer was not reached'
    : 'only a confirmed finding whose fix can fit the contract gets one';
  return { noPatchReason: reason ?? unasked, breaches };
}
