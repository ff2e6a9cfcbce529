import { join } from 'node:path';
import type { CheckResult, PlannedCheck } from '../model/check.ts';
import { LappingError } from '../model/error.ts';
import { inheritedEnvironment } from '../process/environment.ts';
import { isFolder } from '../process/files.ts';
import { runProgram, tailOf } from '../process/run-program.ts';

const DEFAULT_TIMEOUT_SECONDS = 1800;

interface Place {
  root: string;
  logPrefix: string;
  signal: AbortSignal;
  /** It is given the whole output, of which only the end is kept. */
  withholds?(output: string): boolean;
}

/** Runs one of the project's commands in the user's tree, where its dependencies are. */
export async function runCheck(
  check: PlannedCheck,
  { root, logPrefix, signal, withholds }: Place,
): Promise<CheckResult> {
  const cwd = join(root, check.cwd ?? '.');
  // It would be red with and without every fix, and so excused for good.
  if (!isFolder(cwd)) {
    throw new LappingError(
      `The check \`${check.run}\` is to run in ${check.cwd}, which is not a folder.`,
      `Mend its "cwd", which is relative to the repository's root, and start a new run.`,
    );
  }
  const result = await runProgram({
    command: ['/bin/sh', '-c', check.run],
    cwd,
    env: inheritedEnvironment(check.passEnv),
    timeoutSeconds: check.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    signal,
    logPrefix,
  });
  const isGreen = result.ending === 'exited' && result.exitCode === 0;
  return {
    run: check.run,
    cwd: check.cwd,
    isDoneWhen: check.isDoneWhen,
    status: isGreen ? 'green' : result.ending === 'timed-out' ? 'timed-out' : 'red',
    isWithheld: (!isGreen && withholds?.(`${result.stdout}\n${result.stderr}`)) || undefined,
    output: isGreen
      ? ''
      : [result.stdout, result.stderr]
          .map((text) => tailOf(text, 40, 4000))
          .join('\n')
          .trim(),
  };
}
