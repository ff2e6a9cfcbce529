import { toProblem } from '../../model/error.ts';
import type { Verdict } from '../../model/outcome.ts';
import { isWritingPlan } from '../../model/plan.ts';
import type { Receipt, ReceiptsOutcome } from '../../model/receipt.ts';
import { shortRun } from '../../model/short-ids.ts';
import type { RunState } from '../../model/state.ts';
import type { Unit } from '../../model/unit.ts';
import { maskSecrets } from '../../rules/mask.ts';
import type { Run } from '../run.ts';
import { draftReceipts } from './draft.ts';
import { spansOf } from './spans.ts';
import { findReceipts, replaceReceipts } from './store.ts';

/** Brings the notes in line with how a run ends. One that passed before, and no longer does, loses its receipts. */
export async function settleReceipts(run: Run, verdict: Verdict): Promise<void> {
  const { plan, build, receipts } = run.state;
  if (verdict === 'pass' && plan.receipts && isWritingPlan(plan)) await write(run, build.units);
  else if (receipts) await write(run, pushedSteps(run.state), { hasPassed: false });
}

/** A pre-push hook may ask for the receipts of a step, long before its plan has come to an end. */
export async function writeReceiptsBeforePush(run: Run, unit: Unit): Promise<void> {
  if (run.state.plan.receipts && unit.outcome === 'approved') await write(run, [...pushedSteps(run.state), unit]);
}

export function lacksReceipts({ verdict, receipts }: RunState): boolean {
  return verdict === 'pass' && receipts?.failure !== undefined;
}

function pushedSteps({ build }: RunState): Unit[] {
  return build.units.filter(({ outcome, publication }) => outcome === 'approved' && publication?.remote);
}

/** The ref moves in one step, so a kill leaves nothing to repair: `resume` writes again, and `undo` looks for what is there. */
async function write(run: Run, units: readonly Unit[], { hasPassed = true } = {}): Promise<void> {
  const { repository, state } = run;
  run.emit({ type: 'receipts-intended' });
  let outcome: ReceiptsOutcome;
  try {
    const receipts: Receipt[] = [];
    for (const span of hasPassed || units.length > 0 ? await spansOf(run, units) : [])
      receipts.push(...(await draftReceipts(run, span)));
    const earlier = state.receipts ? (await findReceipts(repository, state.run)).objects : [];
    await replaceReceipts(repository, state.run, earlier, receipts);
    outcome = summarize(receipts);
  } catch (error) {
    const { message, suggestion } = toProblem(error);
    const wayOn = hasPassed ? ` \`lapping resume ${shortRun(state.run)}\` then writes them, with no model call.` : '';
    const failure = `The receipts could not be ${hasPassed ? 'written' : 'taken back'}: ${message} ${suggestion}${wayOn}`;
    outcome = { commits: [], partlyReviewed: [], failure: await maskSecrets(failure) };
  }
  run.emit({ type: 'receipts-settled', outcome });
}

function summarize(receipts: readonly Receipt[]): ReceiptsOutcome {
  return {
    commits: receipts.flatMap(({ commit }) => commit?.id ?? []),
    partlyReviewed: receipts.flatMap(({ commit, unreviewed }) => (commit && unreviewed.length > 0 ? commit.id : [])),
    uncommittedTree: receipts.find(({ commit }) => !commit)?.tree,
  };
}
