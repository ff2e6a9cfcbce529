import { EXIT_CODES, INTERRUPT_EXIT_CODE, type Report } from '../model/report.ts';
import { escapeCharacter } from '../model/text.ts';
import { renderMarkdown } from '../report/markdown.ts';
import { createPaint, type Paint } from '../report/paint.ts';
import { renderText } from '../report/text.ts';
import type { Format } from './formats.ts';

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

export function paintFor(stream: NodeJS.WriteStream): Paint {
  return createPaint(isTerminal(stream) && !process.env.NO_COLOR);
}

export function printJson(value: object): void {
  // JSON leaves these raw, and a terminal or a CI log would act on them.
  const text = JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]|#(?=#(?:vso|teamcity)?\[)/g,
    escapeCharacter,
  );
  process.stdout.write(`${text}\n`);
}

/** The one place where a verdict becomes an exit code. */
export function printReport(report: Report, format: Format): void {
  if (format === 'json') printJson(report);
  else if (format === 'markdown') process.stdout.write(renderMarkdown(report));
  else {
    const stream = report.verdict === 'error' && report.calls === 0 ? process.stderr : process.stdout;
    stream.write(renderText(report, paintFor(stream)));
  }
  process.exitCode = report.stopped?.kind === 'interrupted' ? INTERRUPT_EXIT_CODE : EXIT_CODES[report.verdict];
}
