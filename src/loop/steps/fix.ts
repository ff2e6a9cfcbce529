import { type FixAnswer, parseFix } from '../../agents/answers.ts';
import { type FixedFile, readFix, storeFix } from '../../git/fix-tree.ts';
import { DiffTooLarge } from '../../git/limits.ts';
import { type Breach, describeBreaches, isAllowed } from '../../model/breach.ts';
import type { EventOf } from '../../model/event.ts';
import type { Finding, Move, ParkedFix, Standing } from '../../model/finding.ts';
import type { Fix } from '../../model/fix.ts';
import { NO_SIZE } from '../../model/size.ts';
import { findUntouched, ownersOf } from '../../triage/attribute.ts';
import { deferUnasked, oneByOne, unfixed } from '../../triage/decisions.ts';
import { normalizePath } from '../../triage/locate.ts';
import type { Consultant } from '../calls/consult.ts';
import { consultHelper, strand } from '../calls/helpers.ts';
import type { Answered } from '../calls/question.ts';
import type { Workshop } from '../calls/workshop.ts';
import { findRefusal } from '../fixes/find-refusal.ts';
import { listPieces } from '../fixes/fix-parts.ts';
import { measureFix } from '../fixes/measure-fix.ts';
import { park, revive } from '../fixes/park.ts';
import type { Run } from '../run.ts';
import { widenContract } from './contract.ts';

type Ruling = Pick<EventOf<'fix-measured'>, 'helper' | 'accepted' | 'moves'>;

/** Has the findings fixed in the copy, and measures the result. Nothing reaches the user's tree here. */
export async function fixStep(run: Run, consultant: Consultant, step: string, findings: Finding[]): Promise<void> {
  // A fix that the user has let in lands as it was parked, with no new call, unless the code has changed under it.
  const { approach, parked } = findings[0]?.standing ?? {};
  const revived = approach === 'widen' && parked ? await revive(run, parked) : undefined;
  if (revived)
    return run.emit({ type: 'fix-measured', ...(await ruleOn(run, findings, findings, revived, { isAsShown: true })) });

  run.emit({ type: 'fix-measured', ...(await askForFix(run, consultant, step, findings)) });
}

export async function askForFix(run: Run, consultant: Consultant, step: string, findings: Finding[]): Promise<Ruling> {
  const result = await consultHelper(run, consultant, { step, role: 'fix', findings }, parseFix);
  if ('failure' in result) return { moves: strand(findings, 'fix', result.failure) };
  const ruling = await judgeAnswer(run, consultant, findings, result.answer).catch((error: unknown) => {
    // It is the fix that is too large, not the user's change.
    if (!(error instanceof DiffTooLarge)) throw error;
    return { moves: strand(findings, 'fix', 'the fixer made a fix whose diff is past the size limit') };
  });
  return { helper: result.helper, ...ruling };
}

async function judgeAnswer(
  run: Run,
  consultant: Consultant,
  batch: Finding[],
  reply: Answered<FixAnswer>,
): Promise<Ruling> {
  const { value: answer, edits } = reply;
  if (!edits.isMeasured) return { moves: strand(batch, 'fix', `the fixer ${edits.oddities.join(', ')}`) };
  const { tree } = run.frozen;
  const { files, toPath } = await readEdits(run, consultant.workshop, reply);
  const filesById = Object.fromEntries(answer.edits.map(({ id, files }) => [id, files.map(toPath)]));

  const isClaimed = ({ id }: Finding): boolean =>
    answer.fixed.includes(id) && !answer.declined.some((declined) => declined.id === id);
  const claimed = batch.filter(isClaimed);
  const declined = batch.filter((finding) => !isClaimed(finding)).map((finding) => decline(finding, answer));
  if (claimed.length === 0) return { moves: declined };

  const refusal = await findRefusal(run, files, await consultant.workshop.findWithheld());
  const to = refusal ? tree : await storeFix(run.store, tree, files);
  const untouched = refusal
    ? []
    : to === tree
      ? claimed
      : findUntouched(
          claimed,
          batch,
          files.map(({ path }) => path),
          filesById,
        );
  const fixed = claimed.filter((finding) => !untouched.includes(finding));
  const moves = [
    ...declined,
    ...untouched.map((finding) => unfixed(finding, 'the fixer claimed a fix and changed nothing')),
  ];
  if (fixed.length === 0) return { moves };
  if (claimed.length < batch.length && !refusal) {
    // What was begun for a finding and then given up must not land under another's name.
    const owners = (await listPieces(run, tree, to)).pieces.map((piece) => ownersOf(piece, batch, filesById));
    if (owners.some((each) => !each.some(isClaimed))) return { moves: [...moves, ...oneByOne(fixed)] };
  }
  if (refusal) {
    const parked = refusal.mayBeKept && batch.length === 1 ? await parkRefused(run, files) : undefined;
    return { moves: [...moves, ...refuse(batch, fixed, refusal.reason, parked)] };
  }
  const ruling = await ruleOn(run, batch, fixed, to, { filesById });
  return { accepted: ruling.accepted, moves: [...moves, ...ruling.moves] };
}

/** What an agent did in its copy, with the operations that it asked for carried out. `toPath` reads a file's name as it writes them. */
export async function readEdits(
  run: Run,
  { copy }: Workshop,
  { value, edits, contents }: Answered<Pick<FixAnswer, 'operations'>>,
): Promise<{ files: FixedFile[]; toPath(written: string): string }> {
  const { tree } = run.frozen;
  const entries = await run.store.entries(tree);
  const toPath = (written: string): string => normalizePath(written, [copy.directory], (path) => entries.has(path));
  const operations = value.operations.map(({ action, path, to }) => ({
    action,
    path: toPath(path),
    to: to && toPath(to),
  }));
  return {
    files: await readFix(run.store, contents, { tree, absent: run.absentPaths }, edits.changes, operations),
    toPath,
  };
}

function decline(finding: Finding, answer: FixAnswer): Move {
  const declined = answer.declined.find(({ id }) => id === finding.id);
  return unfixed(
    finding,
    declined ? `the fixer declined: ${declined.reason ?? 'it gave no reason'}` : 'the fixer did not answer for it',
  );
}

async function ruleOn(
  run: Run,
  batch: Finding[],
  fixed: Finding[],
  to: string,
  { filesById = {}, isAsShown = false }: { filesById?: Fix['filesById']; isAsShown?: boolean },
): Promise<Ruling> {
  const { fix, breaches, refusal } = await measureFix(run, run.frozen.tree, to);
  if (refusal) return { moves: refuse(batch, fixed, refusal) };
  // Widening allows what the user was shown. A new patch that breaks other rules is a new question.
  const isWidened = fixed.every(
    ({ standing }) => standing.approach === 'widen' && (isAsShown || isAllowed(breaches, standing.breaches)),
  );
  if (breaches.length > 0 && !isWidened) {
    if (batch.length === 1) return { moves: await holdBack(run, fixed, to, breaches) };
    const isTooLarge = breaches.some(({ rule }) => rule === 'size');
    return { moves: isTooLarge ? await smallestFirst(run, fixed, to, filesById) : oneByOne(fixed) };
  }
  if (isWidened) widenContract(run, fixed, breaches);
  const size = isWidened ? NO_SIZE : fix.size;
  return { accepted: { ...fix, size, ids: fixed.map(({ id }) => id), filesById }, moves: [] };
}

async function smallestFirst(
  run: Run,
  findings: readonly Finding[],
  to: string,
  filesById: Fix['filesById'],
): Promise<Move[]> {
  const lines = new Map<string, number>();
  for (const piece of (await listPieces(run, run.frozen.tree, to)).pieces) {
    for (const { id } of ownersOf(piece, findings, filesById))
      lines.set(id, (lines.get(id) ?? 0) + (piece.hunk?.lines.length ?? 0));
  }
  return oneByOne(findings).map(({ id, standing }) => ({ id, standing: { ...standing, linesInBatch: lines.get(id) } }));
}

function refuse(batch: readonly Finding[], fixed: readonly Finding[], refusal: string, parked?: ParkedFix): Move[] {
  if (batch.length > 1) return oneByOne(fixed);
  return fixed
    .map((finding) => unfixed(finding, `the fix was refused: ${refusal}`))
    .map(({ id, standing }) => ({ id, standing: standing.heldBack ? standing : { ...standing, parked } }));
}

/** For the user to apply by hand, if they will. */
async function parkRefused(run: Run, files: readonly FixedFile[]): Promise<ParkedFix | undefined> {
  const { tree } = run.frozen;
  const to = await storeFix(run.store, tree, files);
  return (await measureFix(run, tree, to)).refusal ? undefined : park(run, tree, to);
}

async function holdBack(run: Run, findings: readonly Finding[], to: string, breaches: Breach[]): Promise<Move[]> {
  const parked = await park(run, run.frozen.tree, to);
  return findings.map((finding) => {
    const { approach, failedCheck } = finding.standing;
    const standing: Standing = {
      status: 'stretching',
      reason: describeBreaches(breaches),
      breaches,
      parked,
      failedCheck,
    };
    if (approach !== 'stopgap') return { id: finding.id, standing };
    // A stopgap that still does not fit is not asked about a second time. The full fix is the one to keep.
    return finding.standing.parked
      ? unfixed(finding, describeBreaches(breaches, 'the attempt'))
      : deferUnasked({ ...finding, standing });
  });
}
