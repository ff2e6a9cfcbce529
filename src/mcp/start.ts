import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { checksIn } from '../contract/done-when.ts';
import { parseContract } from '../contract/parse.ts';
import type { Repository } from '../git/repository.ts';
import { createWorkDirectory } from '../journal/work-directory.ts';
import { LappingError } from '../model/error.ts';
import { parseJson } from '../model/json.ts';
import { problemSchema } from '../model/outcome.ts';
import { CALLER_VARIABLE, toAgentName } from '../process/calling-agent.ts';
import { writePrivateFile } from '../process/files.ts';
import { ownProgram } from '../process/package-root.ts';
import { tailOf } from '../process/run-program.ts';

/** A command of the CLI, as data. */
export interface Start {
  command: 'review' | 'finish' | 'resume';
  /** By their names on the command line. A list repeats its flag. */
  flags: Record<string, string | number | boolean | readonly string[] | undefined>;
  operands?: readonly string[];
  /** The text of a contract. */
  contract?: string;
}

const startedSchema = z.union([z.object({ error: problemSchema }), z.object({ run: z.string() })]);

/** Has the CLI start the run detached, so that it depends neither on this server nor on its client. Gives the run's id. */
export async function startDetached(repository: Repository, start: Start, caller: string): Promise<string> {
  if (start.contract === undefined) return runCommand(repository, start, caller);
  refuseCommands(start.contract);
  const folder = await createWorkDirectory(repository.root);
  try {
    const contract = join(folder, 'contract.md');
    writePrivateFile(contract, start.contract);
    return await runCommand(repository, { ...start, flags: { ...start.flags, contract } }, caller);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The server runs outside the agent's sandbox, and the user has allowed the agent a review, not a shell. */
function refuseCommands(contract: string): void {
  const [check] = checksIn(parseContract(contract, 'that was given'));
  if (!check) return;
  throw new LappingError(
    `The contract would run \`${check.run}\`, and a tool's argument cannot name a command.`,
    'Put that item of Done when in words. The user can add the command to "checks" in the settings.',
  );
}

async function runCommand({ root }: Repository, start: Start, caller: string): Promise<string> {
  const { stdout, stderr } = await execa(process.execPath, [ownProgram(), ...argumentsFor(start)], {
    cwd: root,
    env: { [CALLER_VARIABLE]: toAgentName(caller) },
    // A client ends its server's whole process group, perhaps in the middle of this start.
    detached: true,
    cleanup: false,
    stdin: 'ignore',
    reject: false,
  });
  const started = parseJson(stdout ?? '', startedSchema);
  if (started && 'run' in started) return started.run;
  throw new LappingError(
    started?.error.message ?? `The run could not be started. ${tailOf(stderr ?? '')}`,
    started?.error.suggestion ?? `Run \`lapping ${start.command}\` in a shell to see why.`,
  );
}

/** Each value is joined to its flag and each operand follows `--`, so that none can be read as an option. */
function argumentsFor({ command, flags, operands = [] }: Start): string[] {
  const options = Object.entries(flags).flatMap(([name, value]) => {
    if (typeof value === 'boolean') return value ? `--${name}` : [];
    return [value ?? []].flat().map((each) => `--${name}=${each}`);
  });
  return [command, '--format=json', '--detach', ...options, '--', ...operands];
}
