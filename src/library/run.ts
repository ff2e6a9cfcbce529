import { inRepository, type Session } from '../cli/session.ts';
import type { RunResult } from '../loop/engine.ts';
import { toProblem } from '../model/error.ts';
import type { RunEvent } from '../model/event.ts';
import { isTable } from '../model/json.ts';
import type { Report } from '../model/report.ts';
import { findCallingAgent } from '../process/calling-agent.ts';
import { buildReport, errorReport } from '../report/build-report.ts';
import { maskWithin } from '../rules/mask.ts';
import { type RunOptions, SEE_DOCS } from './options.ts';

/** Connects a run to its caller. It prints nothing, asks nothing and leaves the process's signals alone. */
export async function reportOn<Options extends RunOptions>(
  options: Options,
  run: (session: Session, options: Options) => Promise<RunResult>,
): Promise<Report> {
  if (!isTable(options)) return errorReport({ message: 'A call takes one object of options.', suggestion: SEE_DOCS });
  const { cwd, signal, onEvent } = options;
  signal?.throwIfAborted();
  const listener = new AbortController();
  const observe = (event: RunEvent): void => {
    if (listener.signal.aborted) return;
    try {
      // The run's state shares these objects.
      onEvent?.(structuredClone(event));
    } catch (error) {
      // Thrown on, it would break off a step half-way.
      listener.abort(error);
    }
  };
  const host = {
    signal: signal ? AbortSignal.any([signal, listener.signal]) : listener.signal,
    observe,
    callingAgent: findCallingAgent(),
  };
  const report = await inRepository({ C: cwd }, (repository) => run({ repository, host }, options)).then(
    ({ state, workDirectory }) => buildReport(state, workDirectory),
    async (error: unknown) => {
      signal?.throwIfAborted();
      return errorReport(await maskWithin(toProblem(error)));
    },
  );
  listener.signal.throwIfAborted();
  // As the command line prints it: without the keys that are undefined.
  return JSON.parse(JSON.stringify(report));
}
