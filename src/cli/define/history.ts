import type { Command } from 'commander';
import { cacheDirectoryOption, wholeNumber } from '../options.ts';
import { examples } from './examples.ts';

const RUNS_KEPT_BY_GC = 10;

export function defineHistory(program: Command): void {
  program
    .command('undo [run]')
    .description('put the files, the index and the branch back as they were before a run')
    .addHelpText(
      'after',
      examples({ 'lapping undo': 'take back the last run', 'lapping undo 7cdb': 'a run, by the end of its id' }),
    )
    .action(async (run: string | undefined, _, command: Command) => {
      const { undo } = await import('../commands/undo.ts');
      await undo(command.optsWithGlobals(), run);
    });

  program
    .command('log')
    .description("list this worktree's runs")
    .addHelpText('after', examples({ 'lapping log': 'the latest first', 'lapping log --format json': 'for a program' }))
    .action(async (_, command: Command) => {
      const { log } = await import('../commands/log.ts');
      await log(command.optsWithGlobals());
    });

  program
    .command('show [run]')
    .description("print a run's report again")
    .addHelpText(
      'after',
      examples({ 'lapping show': 'the last run', 'lapping show --format html > run.html': 'as a page' }),
    )
    .action(async (run: string | undefined, _, command: Command) => {
      const { show } = await import('../commands/show.ts');
      await show(command.optsWithGlobals(), run);
    });

  program
    .command('diff [run]')
    .description("show a run's fixes alone")
    .addHelpText(
      'after',
      examples({ 'lapping diff': 'read them', 'lapping diff | git apply --reverse': 'take them out of the files' }),
    )
    .action(async (run: string | undefined, _, command: Command) => {
      const { diff } = await import('../commands/diff.ts');
      await diff(command.optsWithGlobals(), run);
    });

  program
    .command('follow-ups [run]')
    .description('print what a run put off, as Markdown for a tracker')
    .addHelpText('after', examples({ 'lapping follow-ups > later.md': 'those of the last run' }))
    .action(async (run: string | undefined, _, command: Command) => {
      const { followUps } = await import('../commands/follow-ups.ts');
      await followUps(command.optsWithGlobals(), run);
    });

  program
    .command('stats')
    .description('show what each reviewer found, and what it cost')
    .addHelpText('after', examples({ 'lapping stats': "over this worktree's runs" }))
    .action(async (_, command: Command) => {
      const { stats } = await import('../commands/stats.ts');
      await stats(command.optsWithGlobals());
    });

  program
    .command('gc')
    .description('remove old runs, kept work directories and old cached answers')
    .option('--keep <n>', 'how many of the latest runs stay', wholeNumber, RUNS_KEPT_BY_GC)
    .option('--dry-run', 'only say what would be removed')
    .addOption(cacheDirectoryOption())
    .addHelpText(
      'after',
      examples({ 'lapping gc --dry-run': 'see what would go', 'lapping gc --keep 3': 'keep the last three runs' }),
    )
    .action(async (_, command: Command) => {
      const { gc } = await import('../commands/gc.ts');
      await gc(command.optsWithGlobals());
    });
}
