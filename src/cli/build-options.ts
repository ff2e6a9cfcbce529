import { type Command, InvalidArgumentError } from 'commander';
import {
  AXIS_NAME,
  DEFAULT_ROUNDS,
  DEFAULT_THRESHOLD,
  MAX_AXES,
  MAX_ROUNDS,
  TOP_SCORE,
} from '../model/build-limits.ts';
import { unique } from '../model/text.ts';
import { examples } from './define/examples.ts';
import {
  addCommitOptions,
  addSettingsOptions,
  addSpendingOptions,
  type ChangeOptions,
  nonEmpty,
  wholeNumber,
} from './options.ts';

export interface BuildOptions extends ChangeOptions {
  plan?: string;
  builder?: string;
  rounds?: number;
  threshold?: number;
  axes?: string[];
  builderRole?: string;
  reviewerRole?: string;
}

const EXAMPLES = examples(
  {
    'lapping build "Retry failed uploads"': 'build it, until a second model approves',
    'lapping build --plan PLAN.md': 'work through a plan, step by step',
    'lapping build --plan PLAN.md "Add accounts"': 'draft that plan first, for you to approve',
    'lapping build --detach "Retry failed uploads"': 'build it in the background',
    'lapping resume --decide continue': 'answer the question at which a build paused',
  },
  'A plan commits each step under its own contract, so it takes no --contract, -m or --no-commit.',
);

function upTo(most: number): (value: string) => number {
  return (value) => {
    if (wholeNumber(value) >= 1 && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`It must be from 1 to ${most}.`);
  };
}

function axes(value: string): string[] {
  const names = unique(value.split(',').map((name) => name.trim()));
  if (names.length <= MAX_AXES && names.every((name) => AXIS_NAME.test(name))) return names;
  throw new InvalidArgumentError(`It must be up to ${MAX_AXES} short names, as in correctness,accessibility.`);
}

export function addBuildOptions(command: Command): Command {
  command
    .argument('[requirement...]', 'what to build')
    .optionsGroup('What to build:')
    .option('--plan <file>', 'work through this plan; with a goal and no such file, draft it first', nonEmpty)
    .option('--contract <file>', 'the whole contract, as Markdown, in place of a requirement', nonEmpty)
    .optionsGroup('Building and reviewing:')
    .option('--builder <name>', "the agent that builds; the last stage's agent reviews", nonEmpty)
    .option('--rounds <n>', `ask after this many rounds (default: ${DEFAULT_ROUNDS})`, upTo(MAX_ROUNDS))
    .option('--threshold <n>', `the rounded mean that approves (default: ${DEFAULT_THRESHOLD})`, upTo(TOP_SCORE))
    .option('--axes <a,b>', 'what the reviewer scores', axes)
    .option('--builder-role <name>', 'its role text in .claude/agents (default: coder)', nonEmpty)
    .option('--reviewer-role <name>', 'its role text in .claude/agents (default: reviewer)', nonEmpty);
  addCommitOptions(command.optionsGroup('Landing and committing:'), 'work');
  addSettingsOptions(command, 'never prompt; it never continues, accepts or approves for you');
  return addSpendingOptions(command, { hasQuick: false }).addHelpText('after', EXAMPLES);
}
