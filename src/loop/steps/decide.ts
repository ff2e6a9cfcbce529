import type { Finding } from '../../model/finding.ts';
import { recommend } from '../../model/recommendation.ts';
import { count } from '../../model/text.ts';
import { chooseForStretch, deferUnasked, dismiss } from '../../triage/decisions.ts';
import { Halted, type Run } from '../run.ts';

const MAX_SUGGESTED = 10;

/** Only the user decides about a fix that outgrows the contract: by a flag, at the terminal, or on resume. */
export async function decideStep(run: Run, findings: Finding[]): Promise<void> {
  const { onStretch } = run.state.plan;
  // Deferring would not take a person's own edit out of the tree, so that is always asked about.
  if (onStretch === 'defer' && !findings.some(({ standing }) => standing.isByHand))
    return run.emit({ type: 'decided', moves: findings.map(deferUnasked) });
  if (onStretch === 'widen')
    return run.emit({ type: 'decided', moves: findings.map((finding) => chooseForStretch(finding, 'widen')) });
  if (!run.asker) {
    const flags = findings
      .slice(0, MAX_SUGGESTED)
      .map((finding) => `--decide ${finding.id}=${recommend(finding).choice}`);
    throw new Halted({
      kind: 'question',
      message: `${count(findings.length, 'fix', 'fixes')} would outgrow the contract, and that is yours to decide.`,
      suggestion: `Choose widen, stopgap, defer or dismiss:REASON for each. As recommended: \`lapping resume ${flags.join(' ')}\`.`,
    });
  }
  const answers = await run.asker.stretches(findings);
  run.emit({
    type: 'decided',
    moves: findings.map((finding, index) => {
      const answer = answers[index] ?? 'defer';
      return typeof answer === 'string' ? chooseForStretch(finding, answer) : dismiss(finding, answer.dismiss);
    }),
  });
}
