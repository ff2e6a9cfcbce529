import { type Breach, describeBreaches, isAllowed } from '../../model/breach.ts';
import { type Finding, type Move, outcomeOf, raiserOf } from '../../model/finding.ts';
import { NO_SIZE } from '../../model/size.ts';
import { findingsWithIds, hasReviewed, type PendingEdits, type RunState } from '../../model/state.ts';
import { count, listSome } from '../../model/text.ts';
import { type SortedByEdits, sortByEdits } from '../../triage/attribute.ts';
import { chooseForStretch, markFixed } from '../../triage/decisions.ts';
import { listPieces } from '../fixes/fix-parts.ts';
import { measureFix } from '../fixes/measure-fix.ts';
import { park } from '../fixes/park.ts';
import { Halted, type Run } from '../run.ts';
import { widenContract } from './contract.ts';

/** Under `--fixer me`, the run pauses here with the confirmed findings. */
export function handOverStep(run: Run, findings: readonly Finding[]): void {
  const ids = findings.map(({ id }) => id);
  run.emit({
    type: 'handed-over',
    handEdits: { from: run.frozen.tree, ids },
    halt: {
      kind: 'fixer',
      message: `${count(ids.length, 'confirmed finding is', 'confirmed findings are')} yours to fix: ${listSome(ids, 20)}.`,
      suggestion: `Edit the code, then run \`lapping resume\`${whatCounts(run.state)}. To set one aside, add \`--decide "${ids[0]}=dismiss:REASON"\`.`,
    },
  });
}

function whatCounts({ plan: { selection } }: RunState): string {
  if (selection.source === 'staged') return ' (only staged edits count)';
  return selection.paths.length + selection.exclude.length > 0 ? ' (only edits to the chosen paths count)' : '';
}

/** Holds what the user has edited since to the contract. Whatever the gate says, the edits stay where they are. */
export async function measureEditsStep(run: Run): Promise<void> {
  const pending = run.state.handEdits;
  if (!pending) return;
  const { tree } = run.frozen;
  const handed = findingsWithIds(run.state, pending.ids);
  const waiting = handed.filter((finding) => outcomeOf(finding) === 'open');
  const sorted = sortByEdits((await listPieces(run, pending.from, tree)).pieces, waiting);
  const moves = movesAfter(run.state, pending, sorted);
  if (pending.from === tree) return run.emit({ type: 'edits-measured', rereading: [], moves });

  const { fix, breaches } = await measureFix(run, pending.from, tree);
  const answered = [...sorted.edited, ...sorted.unclear];
  const { question, answer, decidedBy } = pending;
  const widened = [
    ...(question && answer === 'widen' && breaches.length > 0 && isAllowed(breaches, question.standing.breaches)
      ? findingsWithIds(run.state, [question.id]).map((finding) => ({
          ...finding,
          standing: { ...finding.standing, decidedBy },
        }))
      : []),
    ...answered.filter(({ standing }) => standing.approach === 'widen' && isAllowed(breaches, standing.breaches)),
  ];
  if (breaches.length > 0 && widened.length === 0)
    return raiseQuestion(run, pending, [...answered, ...handed, ...run.state.findings], breaches);
  widenContract(run, widened, breaches);

  const ids = (sorted.edited.length > 0 ? sorted.edited : sorted.unclear).map(({ id }) => id);
  const raisers = run.state.stages.filter(
    (stage) => !stage.skipped && hasReviewed(stage) && handed.some((finding) => raiserOf(finding) === stage.name),
  );
  run.emit({
    type: 'edits-measured',
    fix: { ...fix, size: widened.length > 0 ? NO_SIZE : fix.size, ids, filesById: {}, isByHand: true },
    rereading: raisers.map(({ name }) => name),
    moves,
  });
}

/** No answer makes a finding fixed: only an edit at it does, or the verifier. */
function movesAfter(state: RunState, { question, answer, decidedBy }: PendingEdits, sorted: SortedByEdits): Move[] {
  const asked = (finding: Finding): Finding | undefined =>
    question?.id === finding.id
      ? { ...finding, standing: { ...question.standing, isByHand: undefined, decidedBy } }
      : undefined;
  const fixed = (finding: Finding): Move => {
    const cutDown = answer === 'stopgap' && asked(finding);
    if (cutDown) return markFixed({ ...cutDown, standing: { ...cutDown.standing, approach: 'stopgap' } });
    return finding.standing.approach
      ? markFixed(finding)
      : { id: finding.id, standing: { status: 'fixed', reason: 'you fixed it' } };
  };
  const unfixed = (finding: Finding): Move[] => {
    const { id, standing } = finding;
    const putOff = answer === 'defer' && asked(finding);
    if (putOff) return [chooseForStretch(putOff, 'defer', decidedBy)];
    if (sorted.unclear.includes(finding))
      return [{ id, standing: { status: 'new', reason: 'you edited other code', isEditedFor: true } }];
    const reason = `it is yours to fix, and you made no edit for it${whatCounts(state)}`;
    return standing.status === 'confirmed' ? [{ id, standing: { status: 'open', reason } }] : [];
  };
  return [...sorted.edited.map(fixed), ...[...sorted.unclear, ...sorted.untouched].flatMap(unfixed)];
}

/** One question for all the edits, under the id of the finding that they are most likely for. */
async function raiseQuestion(
  run: Run,
  pending: PendingEdits,
  findings: readonly Finding[],
  breaches: Breach[],
): Promise<void> {
  const { tree } = run.frozen;
  const reason = describeBreaches(breaches, 'your edit');
  if (pending.question?.tree === tree && pending.answer !== 'widen') {
    throw new Halted({
      kind: 'fixer',
      message: `Lapping never takes your own edits out, and ${reason}.`,
      suggestion: `Take that part out and run \`lapping resume\`, or keep it with \`lapping resume --decide ${pending.question.id}=widen\`.`,
    });
  }
  const subject = findings.find(({ file }) => breaches.some(({ path }) => path === file)) ?? findings[0];
  const parked = await park(run, pending.from, tree);
  run.emit({
    type: 'edits-questioned',
    question: {
      id: pending.question?.id ?? subject?.id ?? '',
      tree,
      standing: { status: 'stretching', reason, breaches, parked, isByHand: true },
    },
  });
}
