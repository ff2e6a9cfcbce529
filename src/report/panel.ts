import { type Finding, type FixCheck, outcomeOf } from '../model/finding.ts';
import type { PanelReport } from '../model/report.ts';
import { hasPanel, type RunState } from '../model/state.ts';

export function reportPanel(state: RunState): PanelReport | undefined {
  if (!hasPanel(state) || state.panel.seatedFor === undefined) return undefined;
  const kept = state.findings.filter(({ rule }) => !rule);
  const found = [...kept, ...state.panel.absorbed];
  const thatAre = (outcome: string, findings = found): Finding[] =>
    findings.filter((finding) => outcomeOf(finding) === outcome);
  const verified = thatAre('open').filter(({ standing }) => standing.status === 'open' && !standing.retryAs);
  const checks = thatAre('open', kept).flatMap(({ standing }) => standing.fixCheck?.status ?? []);
  const checked = (status: FixCheck['status']): number => checks.filter((each) => each === status).length;
  return {
    lenses: state.stages.flatMap(({ finder, skipped }) => (finder && !skipped ? finder.lens : [])),
    found: found.length,
    rejected: thatAre('rejected').length,
    deferred: thatAre('deferred').length,
    verified: verified.length,
    uncertain: verified.filter(({ standing }) => standing.isUncertain).length,
    unverified: thatAre('open').length - verified.length,
    merged: thatAre('open', kept).length,
    fixes:
      checks.length > 0
        ? { unchanged: checked('unchanged'), refined: checked('refined'), unverifiable: checked('unverifiable') }
        : null,
  };
}

/** A line for each step. */
export function describePanel({
  lenses,
  found,
  rejected,
  deferred,
  verified,
  uncertain,
  unverified,
  merged,
  fixes,
}: PanelReport): string[] {
  const some = (amounts: Record<string, number>): string =>
    Object.entries(amounts)
      .flatMap(([name, amount]) => (amount > 0 ? `${amount} ${name}` : []))
      .join(', ');
  const finding = `Found: ${found} (${lenses.join(', ')})`;
  if (found === 0) return [finding];
  return [
    finding,
    `Verified: ${some({ confirmed: verified - uncertain, uncertain, rejected, deferred, 'without a verdict': unverified })}`,
    `After merging duplicates: ${merged} open`,
    ...(fixes ? [`Proposed fixes: ${some(fixes)}`] : []),
  ];
}
