import { join } from 'node:path';
import { tickStep } from '../../contract/plan-file.ts';
import { asOnDisk } from '../../git/writes.ts';
import { acceptedReason } from '../../model/build.ts';
import { blockingFindings, buildPlanOf, nameOf, requireRound, requireUnit } from '../../model/build-state.ts';
import type { FileWrite } from '../../model/change.ts';
import type { Move } from '../../model/finding.ts';
import { localDay } from '../../model/local-time.ts';
import type { Unit } from '../../model/unit.ts';
import { lstatIfPresent } from '../../process/files.ts';
import { renderRecord, slugOf } from '../../report/build/record.ts';
import type { Run } from '../run.ts';
import { requireUnchanged } from '../steps/compare.ts';
import { addDocument, withDocument } from './documents.ts';
import { buildMessage } from './message.ts';

/** A ruling with no question left is a PASS, or one that the owner has overruled. */
export async function acceptStep(run: Run): Promise<void> {
  const { ruling, sequel, sequelDecidedBy: decidedBy } = requireRound(run.state);
  const isApproved = ruling?.verdict === 'PASS';
  if (ruling?.tree !== run.frozen.tree || !(isApproved || sequel === 'accept'))
    throw new Error('A unit was about to end on code that was neither approved nor accepted.');
  const standing = { status: 'deferred', reason: acceptedReason(decidedBy), isUsersChoice: true, decidedBy } as const;
  const moves = blockingFindings(run.state).map(({ id }): Move => ({ id, standing }));
  run.emit({ type: 'unit-ended', outcome: isApproved ? 'approved' : 'accepted', moves });
}

/** The one question before a requirement's commit. Away from a terminal the answer is yes. */
export async function approveBuildStep(run: Run): Promise<void> {
  const { tree, snapshot } = run.frozen;
  let isWanted = true;
  if (run.asker) {
    const { files } = await run.reviewable();
    const message = await buildMessage(run, await run.store.changedPaths(snapshot.headTree, tree));
    isWanted = await run.asker.commitBuild(files.map(({ patch }) => patch).join(''), message);
  }
  run.emit({ type: 'approval-given', approval: { choice: isWanted ? 'commit' : 'leave', tree, moves: [] } });
}

/** The review's file and the plan's tick land together, and are committed together. */
export async function recordStep(run: Run): Promise<void> {
  const unit = requireUnit(run.state);
  const { planFile = '' } = buildPlanOf(run.state);
  await requireUnchanged(run);
  const date = localDay(new Date());
  const path = await freePath(run, `${buildPlanOf(run.state).reviewsFolder}/${date}-${slugOf(unit)}`);
  const added = await addDocument(run, path, renderRecord(run.state, unit, date), "The step's review");
  const { writes } = added;
  let { tree } = added;
  const tick = planTick(run, unit, planFile);
  if (!tick) run.note(`${nameOf(unit)} is no longer in ${planFile} under its title, so it was not ticked.`);
  if (tick?.after && (await run.store.entries(tree)).has(planFile))
    tree = await withDocument(run, tree, planFile, run.journal.load(tick.after));
  const document = { kind: 'record', path } as const;
  run.emit({
    type: 'landing-intended',
    landing: { tree, writes: [...writes, ...(tick ? [tick] : [])], document, moves: [] },
  });
}

/** From the file's own bytes, since git may ignore it. */
function planTick({ repository, journal }: Run, { step }: Unit, planFile: string): FileWrite | undefined {
  const file = asOnDisk(repository.root, journal, planFile);
  const ticked = step && file?.before && !file.isLink ? tickStep(journal.load(file.before), step) : undefined;
  return file && ticked && { ...file, after: journal.save(ticked) };
}

async function freePath(run: Run, stem: string): Promise<string> {
  const entries = await run.store.entries(run.frozen.tree);
  for (let number = 1; ; number++) {
    const path = `${stem}${number > 1 ? `-${number}` : ''}.md`;
    if (!entries.has(path) && !lstatIfPresent(join(run.repository.root, path))) return path;
  }
}
