import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { refuseToDetachInSandbox } from '../agents/health/reach.ts';
import { openRepository } from '../git/repository.ts';
import { recordFailedStart } from '../journal/failed-start.ts';
import { refuseInsideAgent } from '../loop/nesting.ts';
import { LappingError, toProblem } from '../model/error.ts';
import { REPORT_VERSION, RUNNING_EXIT_CODE } from '../model/report.ts';
import { plainLine } from '../model/text.ts';
import { onInterrupt } from '../process/interrupts.ts';
import { ownProgram } from '../process/package-root.ts';
import { maskWithin } from '../rules/mask.ts';
import { type StartMessage, tellCaller } from './detached-progress.ts';
import { isPlain } from './formats.ts';
import { printListing, underHeading } from './listing.ts';
import type { ChangeOptions } from './options.ts';
import { reportInterrupt, startDirectory } from './session.ts';

/** Tells the process that takes the run from the one that the user started, as both have the same arguments. */
const WORKER_VARIABLE = 'LAPPING_DETACHED';

/** Has the same command, which is `run`, carried out by a process that outlives this one. */
export async function detach(options: ChangeOptions, args: readonly string[], run: () => Promise<void>): Promise<void> {
  if (process.env[WORKER_VARIABLE] && process.send) return work(run);
  if (!isPlain(options.format)) {
    throw new LappingError(
      `--detach has no report to print as ${options.format}.`,
      `Leave the format out. Once the run has ended, \`lapping show --format ${options.format}\` prints its report.`,
    );
  }
  // First, or lapping's own agent would be told how to leave its sandbox.
  refuseInsideAgent();
  await refuseToDetachInSandbox();
  const started = await startWorker(options, args);
  if (!started) return reportInterrupt();
  const { run: id, log } = started;
  const [follow, stop] = [`lapping status ${id} --wait`, `lapping stop ${id}`];
  process.exitCode = RUNNING_EXIT_CODE;
  const json = { formatVersion: REPORT_VERSION, run: id, state: 'running', verdict: 'paused', follow, stop, log };
  printListing(options.format, json, (paint) =>
    underHeading([
      `${paint('bold', 'RUNNING')}: run ${id} goes on in the background, and has no verdict yet.`,
      `${paint('cyan', '→')} \`${follow}\` waits for its verdict, and \`${stop}\` interrupts it.`,
      paint('dim', plainLine(`Its progress goes to ${log}`)),
    ]),
  );
}

/** For any error, a mistyped flag too, so the repository may not have been opened yet. */
export async function noteFailedStart(directory: string | undefined): Promise<void> {
  try {
    refuseInsideAgent();
    recordFailedStart((await openRepository(startDirectory({ C: directory }))).gitDir);
  } catch {
    // With no repository to write to, there is only the error that is being reported.
  }
}

async function work(run: () => Promise<void>): Promise<void> {
  // A check or a hook may run lapping too.
  delete process.env[WORKER_VARIABLE];
  try {
    await run();
  } catch (error) {
    tellCaller({ problem: await maskWithin(toProblem(error)) });
    throw error;
  }
}

/** Undefined when the user interrupted the start. */
async function startWorker(
  options: ChangeOptions,
  args: readonly string[],
): Promise<Extract<StartMessage, { run: string }> | undefined> {
  // A session of its own, and none of the caller's output streams, whose end a shell would wait for.
  const worker = spawn(process.execPath, [ownProgram(), ...args], {
    env: { ...process.env, [WORKER_VARIABLE]: '1' },
    stdio: [...descriptorsNamedBy([options.contract, options.config]), 'ipc'],
    detached: true,
    windowsHide: true,
  });
  let isInterrupted = false;
  onInterrupt(() => {
    isInterrupted = true;
    worker.kill('SIGTERM');
  });
  const exited = once(worker, 'exit');
  const message = await new Promise<StartMessage | undefined>((resolve, reject) => {
    worker.once('message', resolve).once('disconnect', resolve);
    exited.catch(reject);
  });
  if (message && 'run' in message && !isInterrupted) {
    if (worker.connected) worker.disconnect();
    worker.unref();
    return message;
  }
  // It holds the lock until then, and the user's next command should not meet that.
  const [code, signal] = await exited;
  if (isInterrupted) return undefined;
  if (message && 'problem' in message) throw new LappingError(message.problem.message, message.problem.suggestion);
  throw new LappingError(
    `The process that was to take the run ended (${signal ?? `exit ${code}`}) before it had begun.`,
    'Run the command without --detach to see why.',
  );
}

/** `--contract <(...)` and `--contract /dev/stdin` name a descriptor of this process, which the worker then needs too. */
function descriptorsNamedBy(files: readonly (string | undefined)[]): (number | 'ignore')[] {
  const named = files.flatMap((file = '') => {
    const number = file === '/dev/stdin' ? '0' : /^\/(?:dev|proc\/self)\/fd\/(\d{1,3})$/.exec(file)?.[1];
    return number !== undefined && statSync(file, { throwIfNoEntry: false }) ? Number(number) : [];
  });
  return Array.from({ length: Math.max(2, ...named) + 1 }, (_, number) => (named.includes(number) ? number : 'ignore'));
}
