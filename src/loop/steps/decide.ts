import type { Finding } from '../../model/finding.ts';
import { count } from '../../model/text.ts';
import { chooseForStretch, deferUnasked } from '../../triage/decisions.ts';
import { Halted, type Run } from '../run.ts';

/** Only the user decides about a fix that outgrows the contract: by a flag, at the terminal, or on resume. */
export async function decideStep(run: Run, findings: Finding[]): Promise<void> {
  const { onStretch } = run.state.plan;
  if (onStretch === 'defer') return run.emit({ type: 'decided', moves: findings.map(deferUnasked) });
  if (onStretch === 'widen')
    return run.emit({ type: 'decided', moves: findings.map((finding) => chooseForStretch(finding, 'widen')) });
  if (!run.asker) {
    throw new Halted({
      kind: 'question',
      message: `${count(findings.length, 'fix', 'fixes')} would outgrow the contract, and that is yours to decide.`,
      suggestion: `Choose widen, stopgap or defer for each: \`lapping resume ${findings
        .slice(0, 5)
        .map(({ id }) => `--decide ${id}=defer`)
        .join(' ')}\`.`,
    });
  }
  const questions = await Promise.all(
    findings.map(async (finding) => {
      const { parked } = finding.standing;
      return {
        findings: [finding],
        patch: parked ? (await run.store.patch(parked.from, parked.to)).toString('utf8') : '',
      };
    }),
  );
  const choices = await run.asker.stretches(questions);
  run.emit({
    type: 'decided',
    moves: findings.map((finding, index) => chooseForStretch(finding, choices[index] ?? 'defer')),
  });
}
