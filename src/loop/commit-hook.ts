import { uncommittedFindings } from '../model/state.ts';
import type { Run } from './run.ts';
import type { decideVerdict } from './verdict.ts';

type Decision = ReturnType<typeof decideVerdict>;

/** Fixes land in the working tree, not the index. Exit 0 in a hook would let the unfixed code be committed as passed. */
export function forWaitingCommit({ repository, state }: Run, decision: Decision): Decision {
  const hasLooseWork =
    uncommittedFindings(state).length > 0 || (state.plan.build && state.fixes.some((fix) => !fix.isCommitted));
  if (decision.verdict !== 'pass' || !repository.isInCommitHook || !hasLooseWork) return decision;
  const obstacle = {
    message: 'The fixes are in the working tree, but not in the commit that is under way.',
    suggestion: '`lapping diff` shows them. Stage them and commit again.',
  };
  return { verdict: 'incomplete', obstacles: [obstacle] };
}
