import { parseVerdicts } from '../../agents/answers.ts';
import type { Finding } from '../../model/finding.ts';
import { applyJudgements } from '../../triage/judge.ts';
import type { Consultant } from '../consult.ts';
import { consultHelper } from '../helpers.ts';
import type { Run } from '../run.ts';

export async function verifyStep(run: Run, consultant: Consultant, step: string, findings: Finding[]): Promise<void> {
  const result = await consultHelper(run, consultant, { step, role: 'verify', findings }, parseVerdicts);
  if ('moves' in result) run.emit({ type: 'verified', ...result });
  else run.emit({ type: 'verified', helper: result.helper, moves: applyJudgements(findings, result.answer.value) });
}
