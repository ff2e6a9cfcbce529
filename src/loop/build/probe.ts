import { parseReview } from '../../agents/answers.ts';
import { risksOf } from '../../contract/topics.ts';
import { buildPlanOf, nameOf, requireRound, requireUnit } from '../../model/build-state.ts';
import { listSome } from '../../model/text.ts';
import type { Consultant } from '../calls/consult.ts';
import { Halted, type Run } from '../run.ts';
import { withPaths } from '../steps/review.ts';
import { creditOf } from './sitting.ts';

/** The tester's read-only pass. It is an extra, so the step goes on without it, and says so. */
export async function probeStep(run: Run, consultant: Consultant, step: string): Promise<void> {
  const plan = buildPlanOf(run.state);
  const { tester = '' } = plan;
  const unit = requireUnit(run.state);
  const { tree, change } = run.frozen;
  const { number: round } = requireRound(run.state);
  const result = await consultant.consult({
    step,
    agent: tester,
    stage: tester,
    round,
    parse: parseReview,
    assignment: { role: 'test', topics: risksOf(plan, unit, change.paths) },
  });
  if (result.kind === 'mutated') throw new Halted(result.halt);
  const failure =
    result.kind === 'failure'
      ? result.reason
      : result.deniedReads.length > 0 && `it was denied a read of ${listSome(result.deniedReads)}`;
  if (failure) run.note(`${nameOf(unit)}, round ${round}: the tester, ${tester}, did not make its pass (${failure}).`);
  if (result.kind === 'failure') return run.emit({ type: 'probed', probe: { tree, claims: [] } });
  const claims = await withPaths(run, consultant, result.value);
  // A tester that could not read everything is believed in what it found, and not in its silence.
  const credit = failure && claims.length === 0 ? undefined : creditOf(run, tester, result.model);
  run.emit({ type: 'probed', probe: { tree, tester: credit, claims } });
}
