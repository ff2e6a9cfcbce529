import type { Command } from 'commander';
import { LappingError } from '../../model/error.ts';
import { addBuildOptions } from '../build-options.ts';
import {
  addChangeOptions,
  addFinishOptions,
  addResumeOptions,
  addReviewOptions,
  type ReviewOptions,
} from '../options.ts';

export function defineRuns(program: Command, args: readonly string[]): void {
  addFinishOptions(addChangeOptions(program.command('finish', { isDefault: true })))
    .description('review, triage, fix and commit (the default)')
    .action(async (paths: string[], _, command: Command) => {
      const { finish } = await import('../commands/finish.ts');
      await finish(command.optsWithGlobals(), afterDashes(paths, args));
    });

  addReviewOptions(program.command('review'))
    .description('review and triage only; changes nothing')
    .action(async (paths: string[], _, command: Command) => {
      const options = command.optsWithGlobals<ReviewOptions>();
      if (options.patch !== undefined) {
        const { reviewPatchFile } = await import('../commands/review-patch.ts');
        return reviewPatchFile(options.patch, options, afterDashes(paths, args));
      }
      const { review } = await import('../commands/review.ts');
      await review(options, afterDashes(paths, args));
    });

  addBuildOptions(program.command('build'))
    .description('have one model build a requirement or a plan, and another review it')
    .action(async (words: string[], _, command: Command) => {
      const { build } = await import('../commands/build.ts');
      await build(command.optsWithGlobals(), words);
    });

  addChangeOptions(program.command('contract'))
    .description('print the contract that a run would use')
    .action(async (paths: string[], _, command: Command) => {
      const { contract } = await import('../commands/contract.ts');
      await contract(command.optsWithGlobals(), afterDashes(paths, args));
    });

  addResumeOptions(program.command('resume [run]'))
    .description('go on with a run that did not pass')
    .action(async (run: string | undefined, _, command: Command) => {
      const { resume } = await import('../commands/resume.ts');
      await resume(command.optsWithGlobals(), run);
    });

  program
    .command('status')
    .description('say where the last run stands, and how to go on')
    .action(async (_, command: Command) => {
      const { status } = await import('../commands/status.ts');
      await status(command.optsWithGlobals());
    });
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
