import type { Finding } from '../../model/finding.ts';
import { recommend } from '../../model/recommendation.ts';
import { count } from '../../model/text.ts';
import { maskWithin } from '../../rules/mask.ts';
import { chooseForStretch, deferUnasked, dismiss } from '../../triage/decisions.ts';
import type { StretchAnswer } from '../asker.ts';
import { Halted, type Run } from '../run.ts';

const MAX_SUGGESTED = 10;

/** Only the caller decides about a fix that outgrows the contract: by a flag, at the terminal, or on resume. */
export async function decideStep(run: Run, findings: Finding[]): Promise<void> {
  const { onStretch } = run.state.plan;
  // Deferring would not take a person's own edit out of the tree, so that is always asked about.
  if (onStretch === 'defer' && !run.state.handEdits)
    return run.emit({ type: 'decided', moves: findings.map(deferUnasked) });
  const answers = onStretch === 'widen' ? findings.map(() => 'widen' as const) : await ask(run, findings);
  const decidedBy = onStretch === 'widen' ? run.state.startedBy : run.host.callingAgent;
  const [first] = answers;
  if (run.state.handEdits && typeof first === 'string')
    return run.emit({ type: 'edits-answered', answer: first, decidedBy });
  run.emit({
    type: 'decided',
    moves: findings.map((finding, index) => {
      const answer = answers[index] ?? 'defer';
      return typeof answer === 'string'
        ? chooseForStretch(finding, answer, decidedBy)
        : dismiss(finding, answer.dismiss, decidedBy);
    }),
  });
}

function ask(run: Run, findings: Finding[]): Promise<StretchAnswer[]> {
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
  return run.asker.stretches(findings).then(maskWithin);
}
