import { switchBranch } from '../../git/branch-switch.ts';
import type { BranchSwitch } from '../../model/branch-switch.ts';
import type { Run } from '../run.ts';

/** Gives the reason, if it could not be done. */
export function switchTo(run: Run, move: BranchSwitch): Promise<string | undefined> {
  run.emit({ type: 'switch-intended', move });
  return finishSwitch(run);
}

/** Also after a kill, when HEAD may be on either branch. */
export async function finishSwitch(run: Run): Promise<string | undefined> {
  const move = run.state.switchIntent;
  if (!move) return undefined;
  const problem = await switchBranch(run.repository, move);
  run.emit(problem === undefined ? { type: 'switched', move } : { type: 'switch-abandoned' });
  return problem;
}
