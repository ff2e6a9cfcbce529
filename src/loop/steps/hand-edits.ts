import { describeBreaches, isAllowed } from '../../model/breach.ts';
import { type Finding, type Move, outcomeOf, raiserOf } from '../../model/finding.ts';
import { NO_SIZE } from '../../model/size.ts';
import { findingsWithIds, hasReviewed } from '../../model/state.ts';
import { count, listSome } from '../../model/text.ts';
import { sortByEdits } from '../../triage/attribute.ts';
import { markFixed } from '../../triage/decisions.ts';
import { listPieces } from '../fix-parts.ts';
import { type Measurement, measureFix } from '../measure-fix.ts';
import { park } from '../park.ts';
import { Halted, type Run } from '../run.ts';
import { widenContract } from './contract.ts';

/** Under `--fixer me`, the run pauses here with the confirmed findings. */
export function handOverStep(run: Run, findings: readonly Finding[]): void {
  const ids = findings.map(({ id }) => id);
  const staging = run.state.plan.selection.source === 'staged' ? ', stage your edits' : '';
  run.emit({
    type: 'handed-over',
    handEdits: { from: run.frozen.tree, ids },
    halt: {
      kind: 'fixer',
      message: `${count(ids.length, 'confirmed finding is', 'confirmed findings are')} yours to fix: ${listSome(ids, 20)}.`,
      suggestion: `Edit the code${staging}, then run \`lapping resume\`. To set one aside, add \`--decide "${ids[0]}=dismiss:REASON"\`.`,
    },
  });
}

/** Holds what the user has edited since to the contract. Whatever the gate says, the edits stay where they are. */
export async function measureEditsStep(run: Run): Promise<void> {
  const { handEdits } = run.state;
  if (!handEdits) return;
  const { tree } = run.frozen;
  const handed = findingsWithIds(run.state, handEdits.ids);
  const waiting = handed.filter((finding) => outcomeOf(finding) === 'open');
  if (handEdits.from === tree) return run.emit({ type: 'edits-measured', rereading: [], moves: leftUnfixed(waiting) });

  const measurement = await measureFix(run, handEdits.from, tree);
  const { breaches } = measurement;
  const widened = waiting.filter(
    ({ standing }) => standing.approach === 'widen' && isAllowed(breaches, standing.breaches),
  );
  if (breaches.length > 0 && widened.length === 0) return question(run, handed, measurement);
  widenContract(run, widened, breaches);

  const sorted = sortByEdits((await listPieces(run, handEdits.from, tree)).pieces, waiting);
  const fixed = waiting.filter((finding) => widened.includes(finding) || sorted.edited.includes(finding));
  const unclear = sorted.unclear.filter((finding) => !fixed.includes(finding));
  const ids = (fixed.length > 0 ? fixed : unclear).map(({ id }) => id);
  const raisers = run.state.stages.filter(
    (stage) => !stage.skipped && hasReviewed(stage) && handed.some((finding) => raiserOf(finding) === stage.name),
  );
  const size = widened.length > 0 ? NO_SIZE : measurement.fix.size;
  run.emit({
    type: 'edits-measured',
    fix: { ...measurement.fix, size, ids, filesById: {}, isByHand: true },
    rereading: (raisers.length > 0 ? raisers : run.state.stages).map(({ name }) => name),
    moves: [
      ...leftUnfixed(sorted.untouched.filter((finding) => !fixed.includes(finding))),
      ...unclear.map(
        ({ id }): Move => ({ id, standing: { status: 'new', reason: 'you edited other code', isEditedFor: true } }),
      ),
      ...fixed.map((finding) => (widened.includes(finding) ? markFixed(finding) : markFixedByHand(finding))),
    ],
  });
}

function markFixedByHand(finding: Finding): Move {
  if (finding.standing.approach === 'stopgap') return markFixed(finding);
  return { id: finding.id, standing: { status: 'fixed', reason: 'you fixed it' } };
}

function leftUnfixed(findings: readonly Finding[]): Move[] {
  return findings
    .filter(({ standing }) => standing.status === 'confirmed' || standing.isByHand)
    .map(({ id }) => ({ id, standing: { status: 'open', reason: 'it is yours to fix, and you made no edit for it' } }));
}

/** One question for all the edits. It is put under the finding that they are most likely for. */
async function question(run: Run, handed: readonly Finding[], { fix, breaches }: Measurement): Promise<void> {
  const reason = describeBreaches(breaches, 'your edit');
  const asked = handed.find(({ standing }) => standing.isByHand);
  if (asked && run.state.handEdits?.questioned === fix.to && asked.standing.approach !== 'widen') {
    throw new Halted({
      kind: 'fixer',
      message: `Lapping never takes your own edits out, and ${reason}.`,
      suggestion: `Take that part out and run \`lapping resume\`, or keep it with \`lapping resume --decide ${asked.id}=widen\`.`,
    });
  }
  const waiting = handed.filter((finding) => outcomeOf(finding) === 'open');
  const subject =
    asked ?? waiting.find(({ file }) => breaches.some(({ path }) => path === file)) ?? waiting[0] ?? handed[0];
  const parked = await park(run, fix.from, fix.to);
  run.emit({
    type: 'edits-questioned',
    moves: [{ id: subject?.id ?? '', standing: { status: 'stretching', reason, breaches, parked, isByHand: true } }],
  });
}
