import { readProjectFile, writeProjectFiles } from '../../config/project-file.ts';
import { LappingError } from '../../model/error.ts';
import { type InitAnswers, WORKFLOW_FILE } from '../../model/init-answers.ts';
import { INTERRUPT_EXIT_CODE } from '../../model/report.ts';
import { readCurrentSettings } from '../init/current-settings.ts';
import { listNextSteps, listWarnings } from '../init/describe.ts';
import { addedPowers, type Consent, powersOfAnswers, settleTrust } from '../init/draft-trust.ts';
import { type InitOptions, readFlags } from '../init/flags.ts';
import { printOutcome } from '../init/outcome.ts';
import { setUp } from '../init/plain/set-up.ts';
import { recommend } from '../init/recommend.ts';
import { draftSettings } from '../init/settings-draft.ts';
import { survey } from '../init/survey.ts';
import { draftWorkflow, frameWorkflow } from '../init/workflow-draft.ts';
import { type Session, withSession } from '../session.ts';

const HOW_TO_ANSWER =
  'Nothing was written. Run the same command at a terminal, or add --yes to take these answers, with a flag for each one to change.';

export async function init(options: InitOptions): Promise<void> {
  const given = readFlags(options);
  if (!options.build && Object.values(given).some((answer) => answer !== undefined)) {
    throw new LappingError(
      'These flags answer the questions of `lapping init --build`, and --build is missing.',
      'Add --build, or leave them out. `lapping init --help` says which they are.',
    );
  }
  await withSession(options, async (session) => {
    const controller = new AbortController();
    session.host.signal.addEventListener('abort', () => controller.abort());
    try {
      await (options.build ? setUpBuild(options, given, session, controller) : setUp(options, session, controller));
    } catch (error) {
      if (!controller.signal.aborted) throw error;
      process.stderr.write('Interrupted. Nothing was written.\n');
      process.exitCode = INTERRUPT_EXIT_CODE;
    }
  });
}

async function setUpBuild(
  { format, yes }: InitOptions,
  given: Partial<InitAnswers>,
  { repository, host: { asker } }: Session,
  controller: AbortController,
): Promise<void> {
  const settings = await readCurrentSettings(repository.root);
  const workflowFile = readProjectFile(repository.root, WORKFLOW_FILE);
  const frame = frameWorkflow(workflowFile);
  const found = await survey(repository, settings);
  const recommendation = recommend({ found, settings, given });

  let { answers } = recommendation;
  let consent: Consent | undefined;
  if (asker) {
    const { Interview } = await import('../init/interview.ts');
    const shown = addedPowers(draftSettings(answers, found, settings).settings, settings);
    answers = await new Interview(controller, found, settings).ask(recommendation, shown);
    consent = { accepted: [...shown, ...powersOfAnswers(answers)], ask: (powers) => asker.trust(powers) };
  }

  const draft = draftSettings(answers, found, settings);
  const warnings = listWarnings(answers, found, Boolean((draft.settings.checks ?? settings.user.checks)?.length));
  const outcome = { found, recommendation, answers, warnings, wasAsked: asker !== undefined };
  if (!asker && !yes) return printOutcome(format, { ...outcome, status: 'paused', files: [], next: [HOW_TO_ANSWER] });

  const workflow = draftWorkflow(frame, { ...answers, planFile: found.plan.file }, draft.settings, settings.user);
  const recordTrust = await settleTrust(repository, draft.settings, settings, consent);
  controller.signal.throwIfAborted();
  const files = writeProjectFiles(repository.root, [
    [settings.file, draft.text],
    [workflowFile, workflow],
  ]);
  recordTrust?.();
  const trusted = recordTrust !== undefined;
  printOutcome(format, { ...outcome, status: 'done', files, trusted, next: listNextSteps(found, files, trusted) });
}
