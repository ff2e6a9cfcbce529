import { describeSource, renderContract } from '../../contract/render.ts';
import { removeRun } from '../../journal/runs.ts';
import { startRun } from '../../loop/engine.ts';
import { REPORT_VERSION } from '../../model/report.ts';
import { count, listSome, plainLine, plainText } from '../../model/text.ts';
import type { ChangeOptions } from '../options.ts';
import { printJson } from '../output.ts';
import { createPlan } from '../plan.ts';
import { printRun } from '../print-run.ts';
import { withSession } from '../session.ts';

export async function contract(options: ChangeOptions, paths: string[]): Promise<void> {
  const result = await withSession(options, async (session) => {
    const ended = await startRun(
      session.repository,
      await createPlan('contract', options, paths, session),
      session.host,
    );
    // What cost a model call or a question is kept, so that the run which follows uses the same contract.
    const source = ended.state.contract?.source;
    if (source !== 'draft' && source !== 'asked') removeRun(session.repository.gitDir, ended.state.run);
    return ended;
  });
  if (!result) return;
  const { contract: settled, frozen } = result.state;
  if (!settled) return printRun(result, options);

  const files = frozen?.change.paths ?? [];
  if (options.format === 'json')
    return printJson({
      formatVersion: REPORT_VERSION,
      contract: settled.terms,
      contractSource: settled.source,
      files,
      notes: result.state.notes,
    });
  process.stderr.write(
    `${plainLine(`Contract, ${describeSource(settled.source)}. Also in scope: ${count(files.length, 'changed file')} (${listSome(files)}).`)}\n`,
  );
  process.stdout.write(plainText(renderContract(settled.terms)));
}
