import type { Move } from '../../model/finding.ts';
import { LEFT_OUT } from '../../model/fix.ts';
import { listFixParts, treeWithout } from '../fixes/fix-parts.ts';
import { park } from '../fixes/park.ts';
import type { Run } from '../run.ts';
import { finalMessage } from './commit.ts';

/** The one question before the final commit. Away from a terminal the answer is yes. */
export async function approveStep(run: Run): Promise<void> {
  const { asker } = run;
  const { tree } = run.frozen;
  if (!asker) return run.emit({ type: 'approval-given', approval: { choice: 'commit', tree, moves: [] } });

  const shown = await listFixParts(run);
  asker.showFixes(shown);
  // The user's own edits are not ours to take back.
  const parts = shown.filter(({ fix }) => !fix.isByHand);
  for (let problem: string | undefined; ; ) {
    const answer = await asker.approval(parts, finalMessage(run), problem);
    const dropped = parts.filter((_, index) => answer.dropped.includes(index));
    const without = await treeWithout(run, dropped);
    if ('conflict' in without) {
      problem = `That cannot be taken out by itself: later edits to ${without.conflict} build on it.`;
      continue;
    }
    const parked = dropped.length > 0 ? await park(run, without.tree, tree) : undefined;
    // Picking is a decision to commit without the rest. Discarding decides nothing about the findings.
    const standing =
      answer.choice === 'pick'
        ? ({ status: 'deferred', reason: LEFT_OUT, parked, isUsersChoice: true } as const)
        : ({ status: 'open', reason: 'you discarded its fix', parked } as const);
    const moves = dropped.flatMap(({ findings }) =>
      findings.map(({ id }): Move => ({ id, standing, isTakenBack: true })),
    );
    if (answer.choice === 'pick' && dropped.length > 0)
      run.note('You picked among the fixes; no reviewer has read that combination.');
    return run.emit({ type: 'approval-given', approval: { choice: answer.choice, tree: without.tree, moves } });
  }
}
