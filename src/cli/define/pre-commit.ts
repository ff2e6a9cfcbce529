import type { Command } from 'commander';
import { collect, failOnOption } from '../options.ts';
import { examples } from './examples.ts';

const EXAMPLES = examples({
  'lapping pre-commit': 'what the hook would say of what is staged',
  'lapping pre-commit --fail-on minor': 'stop a commit for a console.log too',
  'lapping init --hooks pre-commit': 'have git run it',
});

export function definePreCommit(program: Command): void {
  program
    .command('pre-commit')
    .description('run the rules alone on the commit under way, as a git hook')
    .addOption(failOnOption())
    .option('--exclude <glob>', 'leave these paths out (repeatable)', collect)
    .option('--trust', "trust the repository's settings; without that, what needs trust is left out")
    .addHelpText('after', EXAMPLES)
    .action(async (_, command: Command) => {
      const { preCommit } = await import('../commands/pre-commit.ts');
      await preCommit(command.optsWithGlobals());
    });
}
