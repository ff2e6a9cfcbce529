import { type Command, Option } from 'commander';
import { HOOK_NAMES } from '../../model/hooks.ts';
import { MERGERS, PULL_REQUEST_LEVELS } from '../../model/init-answers.ts';
import { collect } from '../options.ts';
import { examples } from './examples.ts';

const EXAMPLES = examples({
  'lapping init': 'ask two questions, and write .lapping.jsonc',
  'lapping init --yes --skill --hooks': 'set up everything, and never prompt',
  'lapping init --hooks pre-commit': 'have the rules check every commit',
  'lapping init --build': 'choose who builds and who reviews',
});

export function defineInit(program: Command): void {
  program
    .command('init')
    .description("write the settings, with the project's test and lint commands; add a skill and git hooks")
    .option('--yes', 'take the recommended answers, and never prompt; trusts nothing new')
    .addOption(new Option('--skill', 'install the skill for Claude Code, Codex and OpenCode').conflicts('build'))
    .addOption(
      new Option('--hooks [hook]', 'add both git hooks, or the one named').choices(HOOK_NAMES).conflicts('build'),
    )
    .option('--build', 'set up `lapping build` instead, and write docs/workflow.md')
    .optionsGroup('Answers, with --build:')
    .option('--builder <agent[:model]>', 'who writes each step')
    .option('--reviewer <agent[:model]>', 'who scores it')
    .option('--branch-for <list>', 'the steps that get a branch: always, never, or topics and globs', collect)
    .addOption(
      new Option('--pull-requests <level>', 'how far lapping takes such a branch').choices(PULL_REQUEST_LEVELS),
    )
    .addOption(new Option('--merge-by <who>', 'who merges it').choices(MERGERS))
    .option('--blocker <text>', 'what else blocks a step (repeatable), or none', collect)
    .option('--private <glob>', 'what is kept from the models (repeatable), or none', collect)
    .option('--tester <agent>', 'who tries to break risky steps, or none')
    .addHelpText('after', EXAMPLES)
    .action(async (_, command: Command) => {
      const { init } = await import('../commands/init.ts');
      await init(command.optsWithGlobals());
    });
}
