import type { Command } from 'commander';
import { LappingError } from '../../model/error.ts';
import { addBuildOptions } from '../build-options.ts';
import {
  addChangeOptions,
  addDetachOption,
  addFinishOptions,
  addResumeOptions,
  addReviewOptions,
  type ChangeOptions,
  type ReviewOptions,
  wholeNumber,
} from '../options.ts';
import { examples } from './examples.ts';

const EXAMPLES = {
  finish: examples({
    'lapping finish --goal "Retry failed uploads"': 'say what the change is for',
    'lapping finish --base main --no-commit': 'review the branch, leave the fixes in the tree',
    'lapping finish --fixer me': 'pause, and make the fixes yourself',
    'lapping finish --detach -- src/upload': 'only that folder, in the background',
  }),
  review: examples({
    'lapping review': 'review what you are working on',
    'lapping review --range main..feature --panel': 'have four finders read those commits',
    'lapping review --pr 42 --format markdown': 'review a pull request, for a comment',
    'lapping review --stages rules': 'run only the rules, which needs no account',
  }),
  contract: examples({
    'lapping contract': 'print the contract for what you are working on',
    'lapping contract --base main --format json': 'the same for the whole branch, as data',
  }),
  resume: examples({
    'lapping resume': 'go on with the last run',
    'lapping resume --decide F1=widen': 'let in a fix that outgrows the contract',
    'lapping resume --decide "F2=dismiss:intended"': 'reject a finding, with your reason',
    'lapping resume --wait --detach': 'go on in the background once a usage limit resets',
  }),
  status: examples({
    'lapping status': 'say where the last run stands, and exit 0',
    'lapping status --wait': "wait for the run's end, and exit with its verdict",
    'lapping status --wait --timeout 90': 'exit 50 if it is still going on after 90 seconds',
  }),
  stop: examples({
    'lapping stop': 'interrupt the detached run that is going on',
    'lapping stop 3f9a': 'interrupt the one whose id ends so',
  }),
};

export function defineRuns(program: Command, args: readonly string[]): void {
  /** Runs the command here or, under `--detach`, in a process of its own. */
  const start = async (command: Command, run: () => Promise<void>): Promise<void> => {
    const options = command.optsWithGlobals<ChangeOptions>();
    return options.detach ? (await import('../detach.ts')).detach(options, args, run) : run();
  };

  addDetachOption(addFinishOptions(addChangeOptions(program.command('finish', { isDefault: true }))))
    .description('review, triage, fix and commit (the default)')
    .addHelpText('after', EXAMPLES.finish)
    .action((paths: string[], _, command: Command) =>
      start(command, async () => {
        const { finish } = await import('../commands/finish.ts');
        await finish(command.optsWithGlobals(), afterDashes(paths, args));
      }),
    );

  addDetachOption(addReviewOptions(program.command('review')))
    .description('review and triage only; changes nothing')
    .addHelpText('after', EXAMPLES.review)
    .action((paths: string[], _, command: Command) =>
      start(command, async () => {
        const options = command.optsWithGlobals<ReviewOptions>();
        if (options.patch !== undefined) {
          const { reviewPatchFile } = await import('../commands/review-patch.ts');
          return reviewPatchFile(options.patch, options, afterDashes(paths, args));
        }
        const { review } = await import('../commands/review.ts');
        await review(options, afterDashes(paths, args));
      }),
    );

  addDetachOption(addBuildOptions(program.command('build')))
    .description('have one model build a requirement or a plan, and another review it')
    .action((words: string[], _, command: Command) =>
      start(command, async () => {
        const { build } = await import('../commands/build.ts');
        await build(command.optsWithGlobals(), words);
      }),
    );

  addChangeOptions(program.command('contract'))
    .description('print the contract that a run would use')
    .addHelpText('after', EXAMPLES.contract)
    .action(async (paths: string[], _, command: Command) => {
      const { contract } = await import('../commands/contract.ts');
      await contract(command.optsWithGlobals(), afterDashes(paths, args));
    });

  addDetachOption(addResumeOptions(program.command('resume [run]')))
    .description('go on with a run that did not pass')
    .addHelpText('after', EXAMPLES.resume)
    .action((run: string | undefined, _, command: Command) =>
      start(command, async () => {
        const { resume } = await import('../commands/resume.ts');
        await resume(command.optsWithGlobals(), run);
      }),
    );

  program
    .command('status [run]')
    .description('say where the last run stands, and how to go on')
    .option('--wait', "wait for the run's end, and exit with its verdict's code")
    .option('--timeout <seconds>', 'with --wait: exit 50 if it is still going on by then', wholeNumber)
    .addHelpText('after', EXAMPLES.status)
    .action(async (run: string | undefined, _, command: Command) => {
      const { status } = await import('../commands/status.ts');
      await status(command.optsWithGlobals(), run);
    });

  program
    .command('stop [run]')
    .description('interrupt a detached run, and leave it resumable')
    .addHelpText('after', EXAMPLES.stop)
    .action(async (run: string | undefined, _, command: Command) => {
      const { stop } = await import('../commands/stop.ts');
      await stop(command.optsWithGlobals(), run);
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
