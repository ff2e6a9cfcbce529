import { realpathSync } from 'node:fs';
import { readPatchFile } from '../../config/patch-file.ts';
import { MAX_DIFF_BYTES } from '../../git/limits.ts';
import { openRepository } from '../../git/repository.ts';
import { excerptsOfPatch } from '../../loop/history/excerpts.ts';
import { reviewPatch } from '../../loop/patch/review-patch.ts';
import { LappingError } from '../../model/error.ts';
import { RULES_STAGE } from '../../model/plan.ts';
import type { ReviewOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { createReviewPlan } from '../plan.ts';
import { startDirectory } from '../session.ts';

/** It needs no repository. Outside one, the folder that it starts in stands for the root. */
export async function reviewPatchFile(file: string, options: ReviewOptions, paths: string[]): Promise<void> {
  const model = options.stages?.find((stage) => stage !== RULES_STAGE);
  if (model !== undefined) {
    throw new LappingError(
      `--patch runs only the rules, and "${model}" would need the code around it.`,
      'Leave out --stages, or apply the patch and review the working tree.',
    );
  }
  const directory = realpathSync(startDirectory(options));
  const repository = await openRepository(directory).catch((error: unknown) => {
    if (!(error instanceof LappingError)) throw error;
    return undefined;
  });
  const place = { repository: repository ?? { root: directory, prefix: '', commonDir: directory }, host: {} };
  const plan = await createReviewPlan({ ...options, stages: [RULES_STAGE] }, paths, place);
  const { report, texts } = await reviewPatch(await readPatchFile(file, directory, MAX_DIFF_BYTES), plan, repository);
  await printReport(report, options.format, { directory, readExcerpts: () => excerptsOfPatch(texts, report.findings) });
}
