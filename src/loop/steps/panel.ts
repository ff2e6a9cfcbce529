import { parseFixChecks } from '../../agents/answers.ts';
import type { Finding, FixCheck } from '../../model/finding.ts';
import { findDuplicates } from '../../triage/duplicates.ts';
import { idleLenses } from '../../triage/surface.ts';
import type { Consultant } from '../calls/consult.ts';
import { consultHelper, coveredBy } from '../calls/helpers.ts';
import { Halted, type Run } from '../run.ts';

export async function seatPanelStep(run: Run): Promise<void> {
  run.emit({ type: 'panel-seated', tree: run.frozen.tree, idle: idleLenses((await run.reviewable()).files) });
}

export function mergeDuplicatesStep(run: Run): void {
  run.emit({ type: 'duplicates-merged', merges: findDuplicates(run.state.findings) });
}

/** Holds each proposed fix against the source. The findings stand without it, so not even a usage limit is waited for. */
export async function checkFixesStep(
  run: Run,
  consultant: Consultant,
  step: string,
  findings: Finding[],
): Promise<void> {
  const result = await consultHelper(run, consultant, { step, role: 'refine', findings }, parseFixChecks).catch(
    (error: unknown) => {
      if (error instanceof Halted && error.halt.kind === 'limit') return { failure: error.halt.message };
      throw error;
    },
  );
  if ('failure' in result) return run.emit({ type: 'fixes-checked', moves: [], ...result });
  const answers = new Map(result.answer.value.map((check) => [check.id, check]));
  const moves = coveredBy(result.answer, findings).map(({ id, standing }) => {
    const { status = 'unverifiable', reason, fix } = answers.get(id) ?? { reason: 'the verifier gave no answer on it' };
    const fixCheck: FixCheck = { status, reason, fix: status === 'refined' ? fix : undefined };
    return { id, standing: { ...standing, fixCheck } };
  });
  run.emit({ type: 'fixes-checked', helper: result.helper, moves });
}
