import { resolve } from 'node:path';
import { openRepository, type Repository } from '../git/repository.ts';
import { childrenDirectory } from '../journal/runs.ts';
import { refuseInsideAgent } from '../loop/nesting.ts';
import type { Host } from '../loop/run.ts';
import { LappingError, toProblem } from '../model/error.ts';
import { INTERRUPT_EXIT_CODE } from '../model/report.ts';
import { plainLine } from '../model/text.ts';
import { findCallingAgent } from '../process/calling-agent.ts';
import { isFolder } from '../process/files.ts';
import { onInterrupt } from '../process/interrupts.ts';
import { withChildRecords } from '../process/orphans.ts';
import { maskWithin } from '../rules/mask.ts';
import { DetachedProgress } from './detached-progress.ts';
import type { CommonOptions } from './options.ts';
import { isTerminal } from './output.ts';
import { createProgress } from './progress.ts';
import type { TerminalAsker } from './terminal-asker.ts';

export function startDirectory(options: Pick<CommonOptions, 'C'>): string {
  const directory = resolve(options.C ?? '.');
  if (isFolder(directory)) return directory;
  throw new LappingError(`${directory} is not a folder.`, 'Give -C the path of a git repository.');
}

export interface Session {
  repository: Repository;
  host: Host & { asker?: TerminalAsker };
  /** Under `--detach`, where nobody reads stderr. */
  detached?: DetachedProgress;
}

export function refuseWindows(): void {
  if (process.platform === 'win32') {
    throw new LappingError(
      'lapping does not run on Windows itself: it needs `sh`, and process groups to stop its agents.',
      'Install it in WSL, with git and the agent CLIs, and keep the repository there.',
    );
  }
}

/** Opens the repository for a run, and keeps track of the programs that `use` starts. */
export async function inRepository<Result>(
  options: Pick<CommonOptions, 'C'>,
  use: (repository: Repository) => Promise<Result>,
): Promise<Result> {
  // First, since an agent's copy is no repository, and that is not what it should hear.
  refuseInsideAgent();
  refuseWindows();
  const repository = await openRepository(startDirectory(options));
  refuseInsideAgent(repository.gitDir);
  return withChildRecords(childrenDirectory(repository.gitDir), () => use(repository));
}

/**
 * Connects a run to this process: its signals, its progress and, at a terminal, its questions.
 * Undefined when the user interrupted before there was a run to report on.
 */
export async function withSession<Result>(
  options: CommonOptions & { yes?: boolean; detach?: boolean },
  use: (session: Session) => Promise<Result>,
): Promise<Result | undefined> {
  const controller = new AbortController();
  // The run winds down by itself: it ends its agent, lets a commit hook finish and journals where it was.
  onInterrupt(() => controller.abort());
  const canAsk = !options.yes && process.stdin.isTTY && isTerminal(process.stderr);
  const connect = async (repository: Repository): Promise<Result> => {
    const detached = options.detach ? new DetachedProgress(repository.gitDir) : undefined;
    const progress = detached ?? (await createProgress());
    const host = {
      signal: controller.signal,
      callingAgent: findCallingAgent(),
      observe: progress.observe.bind(progress),
      asker: canAsk ? new (await import('./terminal-asker.ts')).TerminalAsker(controller) : undefined,
    };
    try {
      return await use({ repository, host, detached });
    } catch (error) {
      if (!controller.signal.aborted) detached?.say(plainLine(await maskWithin(toProblem(error).message)));
      throw error;
    } finally {
      progress.close();
    }
  };
  try {
    return await inRepository(options, connect);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    return reportInterrupt();
  }
}

export function reportInterrupt(): undefined {
  process.stderr.write('Interrupted. `lapping status` says where things stand.\n');
  process.exitCode = INTERRUPT_EXIT_CODE;
}
