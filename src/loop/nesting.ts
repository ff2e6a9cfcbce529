import { INSIDE_AGENT_VARIABLE } from '../agents/launch.ts';
import { childrenDirectory } from '../journal/runs.ts';
import { LappingError } from '../model/error.ts';
import { isBelowAgent } from '../process/orphans.ts';

/** An agent's CLI may keep its own environment from the commands and servers that it starts, so the process tree is asked too. */
export function refuseInsideAgent(gitDir?: string): void {
  if (!process.env[INSIDE_AGENT_VARIABLE] && !(gitDir && isBelowAgent(childrenDirectory(gitDir)))) return;
  throw new LappingError(
    'An agent that lapping started cannot start lapping again.',
    'Answer the prompt that you were given, and let the outer run go on.',
  );
}
