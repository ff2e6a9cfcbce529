import type { Command } from 'commander';
import { examples } from './examples.ts';

const EXAMPLES = examples(
  {
    'lapping verify': 'the commits that `lapping` would review',
    'lapping verify origin/main..HEAD': 'a range',
    'lapping verify --pre-push "$@"': "in git's pre-push hook: what the remote does not have yet",
  },
  "Exits 0 when every commit is covered, 10 when one is not, and 2 when the range does not resolve.\nA receipt is its author's claim, not proof.",
);

export function defineVerify(program: Command): void {
  program
    .command('verify')
    .description('check commits against their receipts, with no model call')
    .argument('[range]', "A..B; with --pre-push, the remote's name")
    .argument('[url]', "with --pre-push, the remote's address")
    .option('--pre-push', 'check the refs that git names on stdin')
    .option('--allow-rules-only', 'accept a run in which no model reviewed')
    .option('--allow-private', 'accept a commit that also changes private files')
    .addHelpText('after', EXAMPLES)
    .action(async (first: string | undefined, second: string | undefined, _, command: Command) => {
      const { verify } = await import('../commands/verify.ts');
      await verify(command.optsWithGlobals(), first, second);
    });
}
