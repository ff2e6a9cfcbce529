import type { BuildPlan } from '../model/build-plan.ts';
import type { InitAnswers } from '../model/init-answers.ts';
import { SETTINGS_FILE } from '../model/path-kinds.ts';
import type { Seat } from '../model/seat.ts';
import { count } from '../model/text.ts';
import { code, paragraph } from './markdown-text.ts';

const USUAL_BLOCKERS = [
  'A risk to data or to privacy',
  'Wrong results, or a broken build',
  'A fix whose test covers only the reported case',
  'A bug fix whose new tests pass on the old code',
  'Contradicting a recorded decision',
  'Scope creep',
  'Records not updated',
];

const AFTER_PASS: Record<InitAnswers['pullRequests'], string> = {
  text: 'lapping pushes nothing.',
  push: 'lapping pushes the branch, and the owner opens the pull request.',
  open: 'lapping pushes the branch, and opens the pull request with `gh`.',
};

export interface Workflow
  extends InitAnswers,
    Pick<BuildPlan, 'rounds' | 'threshold' | 'axes' | 'reviewsFolder' | 'setup'> {
  planFile: string;
  checks: string[];
}

/** How a build goes in one project, for its people and its agents. */
export function renderWorkflow(workflow: Workflow): string[] {
  const plan = code(workflow.planFile);
  return [
    '# How steps are built and reviewed',
    '',
    `\`lapping build\` works through ${plan}, one step at a time, each with its own contract.`,
    `If that file does not exist, \`lapping build\` first drafts it, and waits for the owner to approve. To say what for, add \`--plan\`, ${plan} and the goal.`,
    `The settings are in ${code(SETTINGS_FILE)}.`,
    ...section('Each round', describeRound(workflow)),
    ...section('Verdicts', describeVerdicts(workflow)),
    ...section('What blocks a step', [
      ...[...USUAL_BLOCKERS, ...workflow.blockers].map((blocker) => `- ${paragraph(blocker)}`),
      '',
      'Style does not block.',
    ]),
    ...section('Branches', describeBranches(workflow)),
    ...(workflow.private.length > 0
      ? section('Private files', [`These are kept from the models, and never committed: ${codes(workflow.private)}.`])
      : []),
  ];
}

function describeRound({ builder, reviewer, tester, checks, setup, axes, threshold }: Workflow): string[] {
  const named = checks.length > 0 ? ` (${codes(checks)})` : ', if any are set,';
  return [
    `The builder, ${describeSeat(builder)}, edits a private copy, and lapping commits the result.`,
    `lapping runs the checks${named} itself${setup ? `, in a fresh copy after ${code(setup)}` : ''}.`,
    ...(tester ? [`If the step is risky, the tester, ${code(tester)}, tries to break it.`] : []),
    `The reviewer, ${describeSeat(reviewer)}, scores that exact commit from 1 to 10 on each of ${codes(axes)}.`,
    `lapping computes the verdict. A pass needs a rounded mean of at least ${threshold}, no blocking finding and green checks.`,
  ].map((line, index) => `${index + 1}. ${line}`);
}

function describeVerdicts({ reviewsFolder, rounds }: Workflow): string[] {
  return [
    `- **PASS** commits ${code(`${reviewsFolder.replace(/\/+$/, '')}/<date>-<step>.md`)}, ticks the step and goes on.`,
    '- **FIX** sends the numbered blocking findings back to the builder.',
    `- **STOP** pauses for the owner. It also follows when a problem returns twice or the two disagree twice. After ${count(rounds, 'round')} the owner is asked too.`,
    '  Answer with `lapping resume --decide continue`, `accept` or `abandon`.',
    "- **REFUSED** switches the reviewer's model for that one review.",
  ];
}

function describeBranches({ branchFor, pullRequests, mergeBy }: Workflow): string[] {
  if (branchFor === 'never' || branchFor.length === 0) return ['No step gets a branch or a pull request of its own.'];
  const steps = branchFor === 'always' ? 'Every step' : `A step that touches any of ${codes(branchFor)}`;
  return [
    `${steps} goes on a branch \`lapping/<step>\`, with a pull request text ready.`,
    `${AFTER_PASS[pullRequests]} ${mergeBy === 'owner' ? 'The owner merges.' : 'lapping merges once the step has passed.'}`,
    'Later steps stack on a branch that is not merged yet.',
  ];
}

function describeSeat({ agent, model }: Seat): string {
  return model ? `${code(agent)} with ${code(model)}` : code(agent);
}

function section(heading: string, lines: readonly string[]): string[] {
  return ['', `## ${heading}`, '', ...lines];
}

function codes(items: readonly string[]): string {
  return items.map(code).join(', ');
}
