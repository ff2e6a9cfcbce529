import type { RunResult } from '../loop/engine.ts';
import { buildReport } from '../report/build-report.ts';
import type { CommonOptions } from './options.ts';
import { printReport } from './output.ts';

/** Prints what a run came to, in any format, and sets the exit code. */
export function printRun({ state, workDirectory }: RunResult, options: CommonOptions): Promise<void> {
  return printReport(buildReport(state, workDirectory), options.format, { directory: options.C, state });
}
