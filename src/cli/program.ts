import { Command, Option } from 'commander';
import { LappingError } from '../model/error.ts';
import { MERGERS, PULL_REQUEST_LEVELS } from '../model/init-answers.ts';
import { packageVersion } from '../process/package-root.ts';
import { addBuildOptions } from './build-options.ts';
import { FORMATS } from './formats.ts';
import {
  addChangeOptions,
  addFinishOptions,
  addResumeOptions,
  addReviewOptions,
  cacheDirectoryOption,
  collect,
  type ReviewOptions,
  wholeNumber,
} from './options.ts';

const RUNS_KEPT_BY_GC = 10;

const EXAMPLES = `
Examples:
  lapping                                   finish what you are working on
  lapping --goal "Retry failed uploads"     say what the change is for
  lapping --base main --no-commit           review the branch, leave the fixes in the tree
  lapping --staged -m "Add retries" --yes   commit only what is staged, and never prompt
  lapping build "Retry failed uploads"      have it built, until a second model approves

\`lapping finish --help\` lists the options of a run.`;

/** Each command's code is loaded only when it runs. */
export function createProgram(args: readonly string[]): Command {
  const program = new Command('lapping')
    .description('Review a change, fix what fits its scope, and commit it.')
    .version(packageVersion(), '-V, --version', 'print the version')
    .option('-C <dir>', 'run as if started there')
    .addOption(new Option('--format <format>', "the report's form, on stdout").choices(FORMATS).default('text'))
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .addHelpText('after', EXAMPLES)
    .exitOverride();

  addFinishOptions(addChangeOptions(program.command('finish', { isDefault: true })))
    .description('review, triage, fix and commit (the default)')
    .action(async (paths: string[], _, command: Command) => {
      const { finish } = await import('./commands/finish.ts');
      await finish(command.optsWithGlobals(), afterDashes(paths, args));
    });

  addReviewOptions(program.command('review'))
    .description('review and triage only; changes nothing')
    .action(async (paths: string[], _, command: Command) => {
      const options = command.optsWithGlobals<ReviewOptions>();
      if (options.patch !== undefined) {
        const { reviewPatchFile } = await import('./commands/review-patch.ts');
        return reviewPatchFile(options.patch, options, afterDashes(paths, args));
      }
      const { review } = await import('./commands/review.ts');
      await review(options, afterDashes(paths, args));
    });

  addBuildOptions(program.command('build'))
    .description('have one model build a requirement or a plan, and another review it')
    .action(async (words: string[], _, command: Command) => {
      const { build } = await import('./commands/build.ts');
      await build(command.optsWithGlobals(), words);
    });

  addChangeOptions(program.command('contract'))
    .description('print the contract that a run would use')
    .action(async (paths: string[], _, command: Command) => {
      const { contract } = await import('./commands/contract.ts');
      await contract(command.optsWithGlobals(), afterDashes(paths, args));
    });

  addResumeOptions(program.command('resume [run]'))
    .description('go on with a run that did not pass')
    .action(async (run: string | undefined, _, command: Command) => {
      const { resume } = await import('./commands/resume.ts');
      await resume(command.optsWithGlobals(), run);
    });

  program
    .command('undo [run]')
    .description('put the files, the index and the branch back as they were before a run')
    .action(async (run: string | undefined, _, command: Command) => {
      const { undo } = await import('./commands/undo.ts');
      await undo(command.optsWithGlobals(), run);
    });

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
      const { init } = await import('./commands/init.ts');
      await init(command.optsWithGlobals());
    });

  program
    .command('status')
    .description('say where the last run stands, and how to go on')
    .action(async (_, command: Command) => {
      const { status } = await import('./commands/status.ts');
      await status(command.optsWithGlobals());
    });

  program
    .command('log')
    .description("list this worktree's runs")
    .action(async (_, command: Command) => {
      const { log } = await import('./commands/log.ts');
      await log(command.optsWithGlobals());
    });

  program
    .command('show [run]')
    .description("print a run's report again")
    .action(async (run: string | undefined, _, command: Command) => {
      const { show } = await import('./commands/show.ts');
      await show(command.optsWithGlobals(), run);
    });

  program
    .command('diff [run]')
    .description("show a run's fixes alone")
    .action(async (run: string | undefined, _, command: Command) => {
      const { diff } = await import('./commands/diff.ts');
      await diff(command.optsWithGlobals(), run);
    });

  program
    .command('follow-ups [run]')
    .description('print what a run put off, as Markdown for a tracker')
    .action(async (run: string | undefined, _, command: Command) => {
      const { followUps } = await import('./commands/follow-ups.ts');
      await followUps(command.optsWithGlobals(), run);
    });

  program
    .command('stats')
    .description('show what each reviewer found, and what it cost')
    .action(async (_, command: Command) => {
      const { stats } = await import('./commands/stats.ts');
      await stats(command.optsWithGlobals());
    });

  program
    .command('gc')
    .description('remove old runs, kept work directories and old cached answers')
    .option('--keep <n>', 'how many of the latest runs stay', wholeNumber, RUNS_KEPT_BY_GC)
    .option('--dry-run', 'only say what would be removed')
    .addOption(cacheDirectoryOption())
    .action(async (_, command: Command) => {
      const { gc } = await import('./commands/gc.ts');
      await gc(command.optsWithGlobals());
    });
  return program;
}

/** A word before `--` is a mistyped command, which must not start a run on a path of that name. */
function afterDashes(paths: string[], args: readonly string[]): string[] {
  const allowed = args.includes('--') ? args.length - args.indexOf('--') - 1 : 0;
  if (paths.length <= allowed) return paths;
  throw new LappingError(
    `"${paths[0]}" is not a command.`,
    '`lapping --help` lists the commands. Paths go after `--`, as in `lapping -- src`.',
  );
}
