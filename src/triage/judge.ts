import { type Finding, isSerious, type Judgement, type Move, type Standing } from '../model/finding.ts';

/** How the reason starts for a finding that a review has confirmed. Journals hold it, and the stats count by it. */
export const CONFIRMED = 'confirmed';

/** Where the verifier's answer leaves each finding. No finding reaches the fixer any other way. */
export function applyJudgements(findings: readonly Finding[], judgements: readonly Judgement[]): Move[] {
  return findings.map((finding) => {
    const [judgement, ...others] = judgements.filter(({ id }) => id === finding.id);
    const isContradicted = others.some(
      ({ verdict, scope }) => verdict !== judgement?.verdict || scope !== judgement.scope,
    );
    if (!judgement || isContradicted) {
      return {
        id: finding.id,
        standing: { status: 'open', reason: 'the verifier gave no clear verdict on it', retryAs: 'new' },
      };
    }
    if (judgement.verdict === 'refuted' && finding.standing.isEditedFor && !finding.rule)
      return { id: finding.id, standing: { status: 'fixed', reason: `you fixed it: ${judgement.reason}` } };
    // Only a finding that stands can be made less severe: doubt must not also lower the stakes.
    const isKept = judgement.verdict !== 'confirmed' && isSerious(finding.severity);
    const severity = isKept ? finding.severity : (judgement.severity ?? finding.severity);
    // A rule reads added lines only, so the change caused what it finds. The gate still minds the Non-goals.
    const scope = finding.rule && judgement.scope === 'out-of-scope' ? 'in-scope' : judgement.scope;
    return { id: finding.id, severity, standing: standingAfter({ ...judgement, scope }, isSerious(severity)) };
  });
}

/**
 * A review fixes nothing and asks nobody. So it leaves open what `finish` would fix, ask about, or put off without
 * the user's word, and `--fail-on` decides what that comes to.
 */
export function standingInReview(standing: Standing): Standing {
  const { status, reason, heldBack, isDoubtful, isUncertain, isUsersChoice, settledIn } = standing;
  const open = (why: string): Standing => ({ status: 'open', reason: why, isDoubtful, isUncertain, settledIn });
  if (status === 'confirmed') return { ...open(`${CONFIRMED}: ${reason}`), isFixable: true };
  if (status === 'stretching' || (heldBack && !isUsersChoice))
    return open(`${CONFIRMED}, and its fix outgrows the contract: ${reason}`);
  return isDoubtful ? open(reason) : standing;
}

function standingAfter({ verdict, scope, reason }: Judgement, isSeriousFinding: boolean): Standing {
  if (verdict === 'refuted')
    return { status: 'rejected', reason: `refuted: ${reason}`, disputed: isSeriousFinding || undefined };
  if (scope === 'not-actionable') return { status: 'rejected', reason: `not actionable: ${reason}` };
  if (scope === 'out-of-scope') return { status: 'deferred', reason: `out of scope: ${reason}` };
  if (verdict === 'uncertain')
    return {
      status: isSeriousFinding ? 'open' : 'deferred',
      reason: `uncertain: ${reason}`,
      isDoubtful: !isSeriousFinding || undefined,
      isUncertain: true,
    };
  return { status: scope === 'stretching' ? 'stretching' : 'confirmed', reason };
}
