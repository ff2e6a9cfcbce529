import { isDeepStrictEqual } from 'node:util';
import { VENDORS } from '../../agents/registry.ts';
import { editJsonc, type JsoncChange } from '../../config/edit-jsonc.ts';
import { parseSettings, type Settings, type StageSettings } from '../../config/settings.ts';
import { planStages } from '../../config/stages.ts';
import { type InitAnswers, WORKFLOW_FILE } from '../../model/init-answers.ts';
import { SETTINGS_FILE } from '../../model/path-kinds.ts';
import { RULES_STAGE } from '../../model/plan.ts';
import { type CurrentSettings, currentReviewer } from './current-settings.ts';
import type { Survey } from './survey.ts';

const HEADER = `// Settings for lapping. ${WORKFLOW_FILE} says how a build goes, and \`lapping init --build\` changes both.\n`;

export interface SettingsDraft {
  text: string;
  settings: Settings;
}

/** A key is written only where it differs from `current`, so what the user's own settings say is not copied. */
type Entry = JsoncChange & { current: unknown };

/** The repository's settings file as these answers would leave it. */
export function draftSettings(answers: InitAnswers, found: Survey, settings: CurrentSettings): SettingsDraft {
  return withEntries(
    settings,
    [...agentEntries(answers, settings), ...projectEntries(answers, found, settings)],
    HEADER,
  );
}

/** `template` is what a file that does not exist yet starts from. */
export function withEntries({ file }: CurrentSettings, entries: readonly Entry[], template: string): SettingsDraft {
  const text = entries
    .filter(({ value, current }) => !isDeepStrictEqual(value, current))
    .reduce(editJsonc, file.bytes ? file.text : template);
  return { text, settings: parseSettings(text, `${SETTINGS_FILE} as it would be written`) };
}

function agentEntries({ builder, reviewer, tester }: InitAnswers, settings: CurrentSettings): Entry[] {
  const { project, merged } = settings;
  const isReviewerLast = currentReviewer(settings) === reviewer.agent;
  return [
    { path: ['builder'], value: builder.agent, current: project.builder, comment: 'Writes each step.' },
    {
      path: ['stages'],
      value: isReviewerLast ? undefined : stagesEndingWith(reviewer.agent, merged),
      current: undefined,
      comment: 'The last one reviews each step. `lapping finish` uses them all.',
    },
    { path: ['tester'], value: tester ?? undefined, current: merged.tester, comment: 'Tries to break risky steps.' },
    ...[builder, reviewer].map(({ agent, model }) => ({
      path: ['agents', agent, 'model'],
      value: model,
      current: merged.agents?.[agent]?.model,
    })),
  ];
}

function projectEntries(answers: InitAnswers, found: Survey, { project, merged }: CurrentSettings): Entry[] {
  const inBuild = (key: keyof NonNullable<Settings['build']>, value: unknown, comment?: string): Entry => ({
    path: ['build', key],
    value,
    current: (key === 'plan' || key === 'blockers' ? project : merged).build?.[key],
    comment,
  });
  return [
    {
      path: ['setup'],
      value: merged.setup ?? found.setupCommand ?? undefined,
      current: merged.setup,
      comment: 'Prepares the fresh copy in which the checks run.',
    },
    {
      path: ['checks'],
      value: merged.checks ?? (found.testCommand ? [found.testCommand] : undefined),
      current: merged.checks,
      comment: 'lapping runs these itself, and a step passes only when they do.',
    },
    { path: ['private'], value: answers.private, current: project.private, comment: 'Globs kept from the models.' },
    inBuild('plan', found.plan.file),
    inBuild('blockers', answers.blockers, 'What blocks a step, besides the usual.'),
    inBuild('branchFor', answers.branchFor, 'Steps that get a branch: "always", "never", or topics, words and globs.'),
    inBuild('push', answers.pullRequests !== 'text', 'What lapping may do with such a branch once its step passes.'),
    inBuild('openPullRequest', answers.pullRequests === 'open'),
    inBuild('merge', answers.mergeBy === 'lapping'),
  ];
}

/** The other stages stay as they run now, since `lapping finish` uses them. */
function stagesEndingWith(reviewer: string, settings: Settings): (string | StageSettings)[] {
  const stages: StageSettings[] = settings.stages ?? [
    { agent: RULES_STAGE },
    ...planStages(settings, undefined, VENDORS).stages.map(({ name, required }) =>
      required ? { agent: name } : { agent: name, optional: true },
    ),
  ];
  const rounds = stages.find(({ agent }) => agent === reviewer)?.rounds;
  return [...stages.filter(({ agent }) => agent !== reviewer), { agent: reviewer, ...(rounds && { rounds }) }].map(
    (stage) => (Object.keys(stage).length === 1 ? stage.agent : stage),
  );
}
