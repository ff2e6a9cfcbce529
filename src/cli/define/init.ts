import { type Command, Option } from 'commander';
import { MERGERS, PULL_REQUEST_LEVELS } from '../../model/init-answers.ts';
import { collect } from '../options.ts';

export function defineInit(program: Command): void {
  program
    .command('init')
    .description('with --build: look at the repository, ask once, and write the settings and docs/workflow.md')
    .option('--build', 'set up `lapping build`')
    .option('--yes', 'take the recommended answers, and never prompt; trusts nothing new')
    .optionsGroup('Answers:')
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
    .action(async (_, command: Command) => {
      const { init } = await import('../commands/init.ts');
      await init(command.optsWithGlobals());
    });
}
