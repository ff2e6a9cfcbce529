import { fenced } from '../model/text.ts';
import { createPaint, type Paint } from '../report/paint.ts';
import type { Format } from './formats.ts';
import { paintFor, printJson } from './output.ts';

/** Prints the answer of a command that has no verdict of its own. */
export function printListing(format: Format, json: object, describe: (paint: Paint) => string[]): void {
  if (format === 'json') printJson(json);
  else if (format === 'markdown') process.stdout.write(`${fenced(describe(createPaint(false)).join('\n'), 'text')}\n`);
  else process.stdout.write(`${describe(paintFor(process.stdout)).join('\n')}\n`);
}

export function underHeading([heading = '', ...details]: readonly string[]): string[] {
  return [heading, ...details.map((line) => `  ${line}`)];
}
