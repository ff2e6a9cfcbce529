import { CommanderError } from 'commander';
import { LappingError, type Problem, toProblem } from '../model/error.ts';
import { EXIT_CODES } from '../model/report.ts';
import { type Format, formatAskedFor, isPlain, REPORTING_COMMANDS } from './formats.ts';
import { createProgram } from './program.ts';

const args = process.argv.slice(2);

// A reader that has left, as `head` does, must not turn a finished run into a crash.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

let format = formatAskedFor(args);
let directory: string | undefined;

// Node exits 0 when it has nothing left to wait for, and a command that never came to its end must not read as a pass.
let hasEnded = false;
process.once('exit', () => {
  if (!hasEnded) process.exitCode ||= EXIT_CODES.error;
});
void main().finally(() => {
  hasEnded = true;
});

async function main(): Promise<void> {
  try {
    await createProgram(args)
      .hook('preSubcommand', (program, command) => {
        directory = program.opts().C;
        refuseFormat(program.opts().format, command.name());
      })
      .parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError && error.exitCode === 0)) await reportError(error);
  }
}

function refuseFormat(asked: Format, command: string): void {
  if (isPlain(asked) || REPORTING_COMMANDS.includes(command)) return;
  format = 'text';
  throw new LappingError(
    `\`lapping ${command}\` has no report to print as ${asked}.`,
    `It takes --format text, json or markdown. \`lapping show --format ${asked}\` prints the last run's report.`,
  );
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
  if (args.includes('--detach')) await (await import('./detach.ts')).noteFailedStart(directory);
  await printReport(errorReport(await maskWithin(problem)), format, { directory });
}
