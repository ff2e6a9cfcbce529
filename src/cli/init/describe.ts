import type { FileOutcome } from '../../config/project-file.ts';
import type { InitAnswers } from '../../model/init-answers.ts';
import { SETTINGS_FILE } from '../../model/path-kinds.ts';
import { isPlainWord } from '../../model/shell-words.ts';
import { listSome, plainLine, unique } from '../../model/text.ts';
import type { Paint } from '../../report/paint.ts';
import { underHeading } from '../listing.ts';
import { QUESTIONS } from './questions.ts';
import type { Recommendation } from './recommend.ts';
import { availableAgents, type Survey, type Tools } from './survey.ts';

export const NOT_TRUSTED = `${SETTINGS_FILE} is not trusted yet: --trust allows what it would do, so read it first.`;

type Row = [label: string, value: string];

function orNone(names: readonly string[]): string {
  return listSome(names, 10) || 'none';
}

export function describeTools(found: Tools, more: readonly Row[], paint: Paint): string[] {
  const rows: Row[] = [
    ['agent CLIs', orNone(found.vendors)],
    ['command agents', orNone(found.commandAgents)],
    ['test command', found.testCommand ?? 'none'],
    ...more,
  ];
  const width = Math.max(...rows.map(([label]) => label.length));
  return underHeading([
    paint('bold', 'Found'),
    ...rows.map(([label, value]) => `${label.padEnd(width)}  ${plainLine(value)}`),
  ]);
}

export function describeSurvey(found: Survey, paint: Paint): string[] {
  const rows: Row[] = [
    ['setup command', found.setupCommand ?? 'none'],
    ['.claude/agents', orNone(found.roles)],
    ['remotes', `${orNone(found.remotes)}; gh is ${found.hasGh ? '' : 'not '}installed`],
    ['plan', found.plan.exists ? found.plan.file : `none yet; it will be ${found.plan.file}`],
    ['looks private', orNone(found.privateFolders.map((folder) => `${folder}/`))],
    ...found.risks.map(({ kind, places }): Row => [kind, orNone(places)]),
  ];
  return describeTools(found, rows, paint);
}

export function describeQuestions({ answers, reasons }: Recommendation, paint: Paint): string[] {
  return QUESTIONS.flatMap(({ id, text, flags, describe }, index) => [
    `${paint('bold', `${index + 1}. ${text}`)} ${paint('dim', `(${flags.join(', ')})`)}`,
    ...describe(answers).map((line) => `   - ${paint('cyan', plainLine(line))}`),
    `   ${paint('dim', `Why: ${plainLine(reasons[id])}.`)}`,
  ]);
}

export function describeFiles(files: readonly FileOutcome[]): string[] {
  const verbs = { created: 'Wrote', updated: 'Updated', unchanged: 'Nothing to change in' };
  return files.map(({ path, status }) => `${verbs[status]} ${path}.`);
}

/** What would get in the way of a build with these answers. */
export function listWarnings(answers: InitAnswers, found: Survey, hasChecks: boolean): string[] {
  const { builder, reviewer, tester, pullRequests } = answers;
  const missing = unique([builder.agent, reviewer.agent, tester ?? []].flat()).filter(
    (agent) => !availableAgents(found).includes(agent),
  );
  return [
    ...missing.map((agent) => `${agent} is not installed. Install it before you build.`),
    ...(builder.agent === reviewer.agent
      ? [`${builder.agent} reviews its own work. A second agent would be more independent.`]
      : []),
    ...(hasChecks ? [] : [`No check will run. Add "checks" to ${SETTINGS_FILE} once the project has tests.`]),
    ...(pullRequests !== 'text' && found.remotes.length === 0
      ? ['There is no remote to push to. Add one with `git remote add`.']
      : []),
    ...(pullRequests === 'open' && !found.hasGh ? ['gh is not installed, and opening a pull request needs it.'] : []),
  ];
}

export function listNextSteps({ plan }: Survey, files: readonly FileOutcome[], isTrusted: boolean): string[] {
  const written = files.filter(({ status }) => status !== 'unchanged').map(({ path }) => path);
  const build = `lapping build${isTrusted ? '' : ' --trust'}`;
  const planWord = isPlainWord(plan.file) ? plan.file : 'FILE';
  return [
    ...(written.length > 0 ? [`Read and commit ${written.join(' and ')}. Nothing was committed.`] : []),
    ...(isTrusted ? [] : [NOT_TRUSTED]),
    ...(plan.exists
      ? [`Run \`${build}\` to work through ${plan.file}, one step at a time.`]
      : [
          `Run \`${build}\`, or give it the goal: \`${build} "the goal" --plan ${planWord}\`.`,
          `There is no plan yet, so it first drafts ${plan.file} and waits for you to approve it.`,
        ]),
  ];
}
