import type { Environment } from '../process/environment.ts';
import type { ProgramResult } from '../process/run-program.ts';
import type { Failure } from './agent.ts';
import { describeExit, providerFailure } from './launch.ts';

/** A CLI may end its stream with a vague error, or none, and name the usage limit on stderr alone. */
export function orLimitOnStderr(failed: Failure, program: ProgramResult, env: Environment): Failure {
  if (failed.cause !== 'crashed' && failed.cause !== 'malformed') return failed;
  const told = providerFailure(describeExit(program), undefined, env, '');
  return told.cause === 'limit' ? told : failed;
}
