import type { Command } from 'commander';
import { configOption, positiveNumber, stagesOption } from '../options.ts';
import { examples } from './examples.ts';

const QUERY_SECONDS = 30;

const EXAMPLES = examples(
  {
    'lapping doctor': 'check the agent CLIs, the settings and this machine',
    'lapping doctor --stages rules,codex': 'would a run with these stages work?',
    'lapping doctor --format json': 'the same for a program',
  },
  'Exit codes: 0 ready; else the code that a run would end with, 2, 20 or 30.',
);

export function defineDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check the set-up and say what mends each fault, with no model call')
    .addOption(configOption())
    .addOption(stagesOption())
    .option('--timeout <seconds>', 'how long a CLI may take over one question', positiveNumber, QUERY_SECONDS)
    .addHelpText('after', EXAMPLES)
    .action(async (_, command: Command) => {
      const { doctor } = await import('../commands/doctor.ts');
      await doctor(command.optsWithGlobals());
    });
}
