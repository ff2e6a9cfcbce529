import { join } from 'node:path';
import { mergePullRequest, openPullRequest } from '../../git/publish.ts';
import { pushBranch } from '../../git/push.ts';
import { PUBLISH_STAGE, type Publication } from '../../model/build.ts';
import { buildPlanOf } from '../../model/build-state.ts';
import { LappingError } from '../../model/error.ts';
import type { StepBranch, Unit } from '../../model/unit.ts';
import { writePrivateFile } from '../../process/files.ts';
import { renderPullRequest, slugOf } from '../../report/build/record.ts';
import { writeReceiptsBeforePush } from '../receipts/settle.ts';
import { Halted, type Run } from '../run.ts';

/**
 * Takes a step's branch as far as the owner has turned on, and says whether it is to be merged here. Each part is done once.
 * `commit` is null when none holds the step's record and nothing but what was reviewed.
 */
export async function publish(run: Run, unit: Unit, branch: StepBranch, commit: string | null): Promise<boolean> {
  const plan = buildPlanOf(run.state);
  const { repository } = run;
  const { signal } = run.host;
  const note = (publication: Publication): Publication => {
    run.emit({ type: 'published', publication });
    return publication;
  };
  let done = unit.publication ?? note(writeText(run, unit));
  if (run.state.build.skipsPublishing || commit === null) return false;
  // What the owner only accepted has had no PASS.
  const merges = plan.merge && unit.outcome === 'approved';
  const { name, base } = branch;
  // A branch that is stacked on another has no remote of its own to go by.
  const mainLine = run.state.build.units.find((each) => each.branch)?.branch?.base ?? base;
  try {
    if (plan.push && !done.remote) {
      await writeReceiptsBeforePush(run, unit);
      done = note({ ...done, remote: await pushBranch(repository, { branch: name, commit, base: mainLine }, signal) });
    }
    if (plan.openPullRequest && !done.url) {
      const request = { branch: name, base, title: done.title, bodyFile: done.file };
      done = note({ ...done, url: await openPullRequest(repository, request, signal) });
    }
    if (merges && done.url && !done.isMergedThere) {
      await mergePullRequest(repository, { url: done.url, commit }, signal);
      note({ ...done, isMergedThere: true });
    }
  } catch (error) {
    if (!(error instanceof LappingError)) throw error;
    throw new Halted({
      kind: 'unpublished',
      message: `The step is committed on ${name}. ${error.message}`,
      suggestion: `${error.suggestion} \`lapping resume\` tries again, and \`lapping resume --skip ${PUBLISH_STAGE}\` goes on without pushing or merging.`,
    });
  }
  return merges;
}

function writeText(run: Run, unit: Unit): Publication {
  const file = join(run.journal.directory, 'pull-requests', `${slugOf(unit)}.md`);
  const { title, body } = renderPullRequest(run.state, unit);
  writePrivateFile(file, body);
  return { title, file };
}
