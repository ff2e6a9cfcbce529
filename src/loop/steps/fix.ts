import { type FixAnswer, parseFix } from '../../agents/answers.ts';
import { readFix, storeFix } from '../../git/fix-tree.ts';
import type { EventOf, Fix } from '../../model/event.ts';
import type { Finding, Move, ParkedFix, Standing } from '../../model/finding.ts';
import { findUntouched, ownersOf } from '../../triage/attribute.ts';
import { deferUnasked } from '../../triage/decisions.ts';
import { normalizePath } from '../../triage/locate.ts';
import type { Answered, Consultant } from '../consult.ts';
import { listPieces } from '../fix-parts.ts';
import { consultHelper, strand } from '../helpers.ts';
import { findRefusal, type Measurement, measureFix } from '../measure-fix.ts';
import type { Run } from '../run.ts';
import { widenContract } from './contract.ts';

type Ruling = Pick<EventOf<'fix-measured'>, 'accepted' | 'moves'>;

/** Has the findings fixed in the copy, and measures the result. Nothing reaches the user's tree here. */
export async function fixStep(run: Run, consultant: Consultant, step: string, findings: Finding[]): Promise<void> {
  const parked = await reviveParked(run, findings);
  if (parked) return run.emit({ type: 'fix-measured', ...(await ruleOn(run, findings, findings, parked, {})) });

  const result = await consultHelper(run, consultant, { step, role: 'fix', findings }, parseFix);
  if ('moves' in result) return run.emit({ type: 'fix-measured', moves: result.moves });
  run.emit({
    type: 'fix-measured',
    helper: result.helper,
    ...(await judgeAnswer(run, consultant, findings, result.answer)),
  });
}

/** A fix that the user has let in lands as it was parked, with no new call, unless the code has moved under it. */
async function reviveParked(run: Run, [finding]: readonly Finding[]): Promise<string | undefined> {
  const { approach, parked } = finding?.standing ?? {};
  if (approach !== 'widen' || !parked) return undefined;
  const { tree, conflicts } = await run.store.replay(parked.from, parked.to, run.frozen.tree);
  return conflicts.length === 0 && tree !== run.frozen.tree ? tree : undefined;
}

async function judgeAnswer(
  run: Run,
  consultant: Consultant,
  batch: Finding[],
  { value: answer, edits }: Answered<FixAnswer>,
): Promise<Ruling> {
  if (!edits.isMeasured) return { moves: strand(batch, 'fix', edits.oddities.join(', ')) };
  const { tree } = run.frozen;
  const { copy } = consultant.workshop;
  const entries = await run.store.entries(tree);
  const toPath = (written: string): string => normalizePath(written, [copy.directory], (path) => entries.has(path));
  const operations = answer.operations.map(({ action, path, to }) => ({
    action,
    path: toPath(path),
    to: to && toPath(to),
  }));
  const filesById = Object.fromEntries(answer.edits.map(({ id, files }) => [id, files.map(toPath)]));

  const isClaimed = ({ id }: Finding): boolean =>
    answer.fixed.includes(id) && !answer.declined.some((declined) => declined.id === id);
  const claimed = batch.filter(isClaimed);
  const declined = batch.filter((finding) => !isClaimed(finding)).map((finding) => decline(finding, answer));
  if (claimed.length === 0) return { moves: declined };

  const files = await readFix(run.store, copy, { tree, absent: run.absentPaths }, edits.changes, operations);
  const refusal = await findRefusal(run, files, (path) => consultant.workshop.isWithheld(path));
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
  const ruling = refusal
    ? await holdBack(run, batch, fixed, to, { paths: [], refusal })
    : await ruleOn(run, batch, fixed, to, filesById);
  return { accepted: ruling.accepted, moves: [...moves, ...ruling.moves] };
}

function oneByOne(findings: readonly Finding[]): Move[] {
  return findings.map(({ id, standing }) => ({ id, standing: { ...standing, alone: true } }));
}

/** Open, except that a failed stopgap goes back to being held back, where the user can still widen. */
function unfixed(finding: Finding, reason: string): Move {
  if (finding.standing.approach !== 'stopgap') return { id: finding.id, standing: { status: 'open', reason } };
  return deferUnasked({ ...finding, standing: { ...finding.standing, reason: `no stopgap was found (${reason})` } });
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
  filesById: Fix['filesById'],
): Promise<Ruling> {
  const measurement = await measureFix(run, to);
  const { paths, refusal, stretch } = measurement;
  const isWidened = fixed.every(({ standing }) => standing.approach === 'widen');
  if (refusal || (stretch && !isWidened)) return holdBack(run, batch, fixed, to, measurement);
  if (stretch) widenContract(run, stretch.paths);
  return { accepted: { ids: fixed.map(({ id }) => id), from: run.frozen.tree, to, paths, filesById }, moves: [] };
}

async function holdBack(
  run: Run,
  batch: Finding[],
  fixed: Finding[],
  to: string,
  { refusal, stretch }: Measurement,
): Promise<Ruling> {
  // Nothing says which finding the offending edit was for, so each is asked for again by itself.
  if (batch.length > 1) return { moves: oneByOne(fixed) };
  if (!stretch) return { moves: fixed.map((finding) => unfixed(finding, `the fix was refused: ${refusal}`)) };
  const standing: Standing = {
    status: 'stretching',
    reason: stretch.reason,
    parked: await park(run, run.frozen.tree, to),
  };
  // A stopgap that still does not fit is not asked about a second time.
  return {
    moves: fixed.map((finding) =>
      finding.standing.approach === 'stopgap' ? deferUnasked({ ...finding, standing }) : { id: finding.id, standing },
    ),
  };
}

/** Keeps a fix that does not land, as a patch that `git apply` takes. */
export async function park(run: Run, from: string, to: string): Promise<ParkedFix> {
  return { from, to, patchFile: run.journal.savePatch(await run.store.patch(from, to, { binary: true })) };
}
