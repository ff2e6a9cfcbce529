import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { INSIDE_AGENT_VARIABLE } from '../agents/launch.ts';
import { openRepository, type Repository } from '../git/repository.ts';
import { childrenDirectory } from '../journal/runs.ts';
import type { Host } from '../loop/run.ts';
import { LappingError } from '../model/error.ts';
import { INTERRUPT_EXIT_CODE } from '../model/report.ts';
import { findCallingAgent } from '../process/calling-agent.ts';
import { onInterrupt } from '../process/interrupts.ts';
import { withChildRecords } from '../process/orphans.ts';
import type { CommonOptions } from './options.ts';
import { isTerminal } from './output.ts';
import { createProgress } from './progress.ts';
import type { TerminalAsker } from './terminal-asker.ts';

export function startDirectory(options: Pick<CommonOptions, 'C'>): string {
  const directory = resolve(options.C ?? '.');
  if (statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return directory;
  throw new LappingError(`${directory} is not a folder.`, 'Give -C the path of a git repository.');
}

export interface Session {
  repository: Repository;
  host: Host & { asker?: TerminalAsker };
}

/** Opens the repository for a run, and keeps track of the programs that `use` starts. */
export async function inRepository<Result>(
  options: Pick<CommonOptions, 'C'>,
  use: (repository: Repository) => Promise<Result>,
): Promise<Result> {
  if (process.env[INSIDE_AGENT_VARIABLE]) {
    throw new LappingError(
      'An agent that lapping started cannot start lapping again.',
      'Answer the prompt that you were given, and let the outer run go on.',
    );
  }
  const repository = await openRepository(startDirectory(options));
  return withChildRecords(childrenDirectory(repository.gitDir), () => use(repository));
}

/**
 * Connects a run to this process: its signals, its progress and, at a terminal, its questions.
 * Undefined when the user interrupted before there was a run to report on.
 */
export async function withSession<Result>(
  options: CommonOptions & { yes?: boolean },
  use: (session: Session) => Promise<Result>,
): Promise<Result | undefined> {
  const controller = new AbortController();
  // The run winds down by itself: it ends its agent, lets a commit hook finish and journals where it was.
  onInterrupt(() => controller.abort());
  const canAsk = !options.yes && process.stdin.isTTY && isTerminal(process.stderr);
  const progress = await createProgress();
  const host = {
    signal: controller.signal,
    callingAgent: findCallingAgent(),
    observe: progress.observe.bind(progress),
    asker: canAsk ? new (await import('./terminal-asker.ts')).TerminalAsker(controller) : undefined,
  };
  try {
    return await inRepository(options, (repository) => use({ repository, host }));
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    process.stderr.write('Interrupted. `lapping status` says where things stand.\n');
    process.exitCode = INTERRUPT_EXIT_CODE;
    return undefined;
  } finally {
    progress.close();
  }
}
