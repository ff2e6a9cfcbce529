import { EXIT_CODES, INTERRUPT_EXIT_CODE, type Report } from '../model/report.ts';
import { plainLine } from '../model/text.ts';
import { renderJson } from '../report/json.ts';
import { createPaint, type Paint } from '../report/paint.ts';
import { describeAsides, describeProblems, whyUnfinished } from '../report/standing.ts';
import { renderText } from '../report/text.ts';
import type { Surroundings } from './documents.ts';
import type { Format } from './formats.ts';

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

export function paintFor(stream: NodeJS.WriteStream): Paint {
  return createPaint(isTerminal(stream) && !process.env.NO_COLOR);
}

export function printJson(value: object): void {
  process.stdout.write(renderJson(value));
}

/** Prints a report on stdout, and leaves the exit code alone. */
export async function writeReport(report: Report, format: Format, surroundings: Surroundings = {}): Promise<void> {
  if (format === 'json') printJson(report);
  else if (format === 'text') process.stdout.write(renderText(report, paintFor(process.stdout)));
  else {
    const { renderDocument } = await import('./documents.ts');
    process.stdout.write(await renderDocument(report, format, surroundings));
  }
}

/** The one place where a verdict becomes an exit code. */
export async function printReport(report: Report, format: Format, surroundings: Surroundings = {}): Promise<void> {
  process.exitCode = report.stopped?.kind === 'interrupted' ? INTERRUPT_EXIT_CODE : EXIT_CODES[report.verdict];
  if (format === 'text' && report.verdict === 'error' && report.calls === 0) {
    process.stderr.write(renderText(report, paintFor(process.stderr)));
    return;
  }
  await writeReport(report, format, surroundings);
  // Its diagnostics become comments, so it has no place for these.
  if (format === 'rdjson') for (const line of describeAsides(report)) process.stderr.write(`${plainLine(line)}\n`);
  // A document goes to a file or a program, and whoever reads the log has to learn why the run failed.
  if (format !== 'text' && format !== 'json' && whyUnfinished(report))
    process.stderr.write(`${plainLine(`${report.verdict.toUpperCase()}: ${describeProblems(report).join(' ')}`)}\n`);
}
