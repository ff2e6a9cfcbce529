#!/usr/bin/env node
import { CommanderError } from 'commander';
import { LappingError, type Problem, toProblem } from '../model/error.ts';
import { createProgram } from './program.ts';

const args = process.argv.slice(2);

// A reader that has left, as `head` does, must not turn a finished run into a crash.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await createProgram(args).parseAsync(args, { from: 'user' });
} catch (error) {
  if (!(error instanceof CommanderError && error.exitCode === 0)) await reportError(error);
}

async function reportError(error: unknown): Promise<void> {
  const { printReport } = await import('./output.ts');
  const { errorReport } = await import('../report/build-report.ts');
  const { maskWithin } = await import('../rules/mask.ts');
  const isUnexpected = !(error instanceof LappingError || error instanceof CommanderError);
  if (isUnexpected && process.env.LAPPING_DEBUG) console.error(error);
  const problem: Problem =
    error instanceof CommanderError
      ? {
          message: error.message.replace(/^error: /, ''),
          suggestion: 'See `lapping --help` for the commands and their options.',
        }
      : toProblem(error);
  // The arguments may be what is wrong, so the format is read from them as they stand.
  const wantsJson = args.some(
    (arg, index) => arg === '--format=json' || (arg === '--format' && args[index + 1] === 'json'),
  );
  printReport(errorReport(await maskWithin(problem)), wantsJson ? 'json' : 'text');
}
