import type { Command } from 'commander';
import { cacheDirectoryOption, wholeNumber } from '../options.ts';

const RUNS_KEPT_BY_GC = 10;

export function defineHistory(program: Command): void {
  program
    .command('undo [run]')
    .description('put the files, the index and the branch back as they were before a run')
    .action(async (run: string | undefined, _, command: Command) => {
      const { undo } = await import('../commands/undo.ts');
      await undo(command.optsWithGlobals(), run);
    });

  program
    .command('log')
    .description("list this worktree's runs")
    .action(async (_, command: Command) => {
      const { log } = await import('../commands/log.ts');
      await log(command.optsWithGlobals());
    });

  program
    .command('show [run]')
    .description("print a run's report again")
    .action(async (run: string | undefined, _, command: Command) => {
      const { show } = await import('../commands/show.ts');
      await show(command.optsWithGlobals(), run);
    });

  program
    .command('diff [run]')
    .description("show a run's fixes alone")
    .action(async (run: string | undefined, _, command: Command) => {
      const { diff } = await import('../commands/diff.ts');
      await diff(command.optsWithGlobals(), run);
    });

  program
    .command('follow-ups [run]')
    .description('print what a run put off, as Markdown for a tracker')
    .action(async (run: string | undefined, _, command: Command) => {
      const { followUps } = await import('../commands/follow-ups.ts');
      await followUps(command.optsWithGlobals(), run);
    });

  program
    .command('stats')
    .description('show what each reviewer found, and what it cost')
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
    .action(async (_, command: Command) => {
      const { gc } = await import('../commands/gc.ts');
      await gc(command.optsWithGlobals());
    });
}
