import type { BuilderAnswer } from '../../agents/build-answers.ts';
import { refusalOf, type TouchedPath } from '../../gate/refusal.ts';
import { type FixedFile, storeFix } from '../../git/fix-tree.ts';
import { DiffTooLarge } from '../../git/limits.ts';
import type { Objection, Work } from '../../model/build.ts';
import { buildPlanOf } from '../../model/build-state.ts';
import { isWithin } from '../../model/paths.ts';
import { listSome } from '../../model/text.ts';
import type { Answered } from '../calls/question.ts';
import type { Workshop } from '../calls/workshop.ts';
import { describeTouched } from '../fixes/find-refusal.ts';
import { measureFix } from '../fixes/measure-fix.ts';
import type { Run } from '../run.ts';
import { readEdits } from '../steps/fix.ts';

const MAX_NAMED_REFUSALS = 20;

interface Measured {
  work?: Work;
  heldBack: Objection[];
}

/** Without `path`, it is about the whole round. */
export function heldBack(text: string, path?: string): Objection {
  return { kind: 'held-back', subject: path === undefined ? "the round's edits" : `the edit to ${path}`, text, path };
}

function allHeldBack(why: string): Measured {
  return { heldBack: [heldBack(`None of the round's edits landed: ${why}.`)] };
}

/** A round is dear, so a path that may not be written costs only that path. What a file may not hold costs the round. */
export async function measureWork(run: Run, workshop: Workshop, answer: Answered<BuilderAnswer>): Promise<Measured> {
  if (!answer.edits.isMeasured) return allHeldBack(`the builder ${answer.edits.oddities.join(', ')}`);
  const { files } = await readEdits(run, workshop, answer);
  const { kept, refused } = sortOutPaths(run, files, await describeTouched(run, files, await workshop.findWithheld()));
  const from = run.frozen.tree;
  const to = await storeFix(run.store, from, kept);
  if (to === from) return { heldBack: refused };
  try {
    const { breaches, refusal } = await measureFix(run, from, to);
    return refusal ? allHeldBack(refusal) : { work: { from, to, breaches }, heldBack: refused };
  } catch (error) {
    if (!(error instanceof DiffTooLarge)) throw error;
    return allHeldBack('their diff is past the size limit');
  }
}

function sortOutPaths(
  run: Run,
  files: readonly FixedFile[],
  touched: readonly TouchedPath[],
): { kept: FixedFile[]; refused: Objection[] } {
  const { planFile, reviewsFolder } = buildPlanOf(run.state);
  const isRecord = (path: string): boolean => planFile !== undefined && isWithin(path, reviewsFolder);
  // Build output and an early tick are no part of the work, and no fault in it.
  const dropped = new Set(
    touched.flatMap(({ path, isIgnored, modeBefore }) => (path === planFile || (isIgnored && !modeBefore) ? path : [])),
  );
  if (dropped.size > 0)
    run.note(`The builder's edits to ${listSome([...dropped])} were dropped: git ignores that, or lapping keeps it.`);
  const refused = new Map(
    touched.flatMap((each) => {
      const reason = isRecord(each.path)
        ? `it touches ${each.path}, where lapping keeps the reviews`
        : refusalOf([each], run.state.plan.steeringFiles)?.reason;
      return reason && !dropped.has(each.path) ? [[each.path, reason]] : [];
    }),
  );
  return {
    kept: files.filter(({ path }) => !dropped.has(path) && !refused.has(path)),
    refused: [...refused]
      .slice(0, MAX_NAMED_REFUSALS)
      .map(([path, reason]) => heldBack(`No agent may make this edit, so it did not land: ${reason}.`, path)),
  };
}
