import { posix } from 'node:path';
import { buildPlanOf, nameOf, openUnit } from '../../model/build-state.ts';
import type { RunState } from '../../model/state.ts';
import { composeMessage, describeFiles } from '../../report/commit-message.ts';
import { pendingTrailers, withTrailers } from '../../report/trailers.ts';
import type { Run } from '../run.ts';
import { messageContext } from '../steps/message.ts';

/** No model is paid for it: the builder has said what it did. */
export async function buildMessage(run: Run, paths: string[]): Promise<string> {
  const { state } = run;
  const message = state.plan.message ?? composeMessage(draftOf(state, paths), await messageContext(run, paths));
  return withTrailers(message, pendingTrailers(state));
}

function draftOf(state: RunState, paths: string[]): { subject: string; body?: string } {
  const unit = openUnit(state);
  if (!unit) return { subject: `Write down the plan in ${posix.basename(buildPlanOf(state).planFile ?? '')}` };
  const { step, title, brief, rounds, outcome, commits } = unit;
  const summaries = state.fixes.flatMap(({ round, isCommitted }) =>
    isCommitted ? [] : (rounds[round - 1]?.summary ?? []),
  );
  const body = summaries.join('\n\n');
  if (!step) return { subject: brief?.restatement ?? title, body };
  const name = nameOf(unit).toLowerCase();
  if (outcome === 'abandoned') return { subject: `Revert ${name}, which was abandoned`, body: title };
  if (outcome) return { subject: `Record the review of ${name}`, body: title };
  if (summaries.length === 0) return { subject: describeFiles(paths), body: `Edited by hand during ${name}.` };
  return { subject: commits.length === 0 ? title : `Revise ${name} after its review`, body };
}
