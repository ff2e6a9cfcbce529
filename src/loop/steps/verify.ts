import { parseVerdicts } from '../../agents/answers.ts';
import type { Finding } from '../../model/finding.ts';
import { applyJudgements, standingInReview } from '../../triage/judge.ts';
import type { Consultant } from '../calls/consult.ts';
import { consultHelper, coveredBy, strand } from '../calls/helpers.ts';
import type { Run } from '../run.ts';

export async function verifyStep(run: Run, consultant: Consultant, step: string, findings: Finding[]): Promise<void> {
  const result = await consultHelper(run, consultant, { step, role: 'verify', findings }, parseVerdicts);
  if ('failure' in result)
    return run.emit({ type: 'verified', moves: strand(findings, 'verify', result.failure), halt: result.halt });
  const judged = applyJudgements(coveredBy(result.answer, findings), result.answer.value);
  const moves =
    run.state.plan.preset === 'review'
      ? judged.map((move) => ({ ...move, standing: standingInReview(move.standing) }))
      : judged;
  run.emit({ type: 'verified', helper: result.helper, moves });
}
