import { join } from 'node:path';
import type { CheckResult } from '../model/event.ts';
import type { Check } from '../model/plan.ts';
import { inheritedEnvironment } from '../process/environment.ts';
import { runProgram, tailOf } from '../process/run-program.ts';

const DEFAULT_TIMEOUT_SECONDS = 1800;

/** Runs one of the project's commands in the user's tree, where its dependencies are. */
export async function runCheck(
  check: Check & { isDoneWhen: boolean },
  { root, logPrefix, signal }: { root: string; logPrefix: string; signal: AbortSignal },
): Promise<CheckResult> {
  const result = await runProgram({
    command: ['/bin/sh', '-c', check.run],
    cwd: join(root, check.cwd ?? '.'),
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
    output: isGreen ? '' : tailOf(`${result.stdout}\n${result.stderr}`, 20, 2000),
  };
}
