import { countOccurrences } from '../../model/lines.ts';
import { scanPassages } from '../scan-passages.ts';

// A string that stands alone, or one of the manual's parts in an Ansible module.
const OPENS_DOCUMENTATION = /(?:^|\n)[ \t]*(?:(?:DOCUMENTATION|EXAMPLES|RETURN) = )?[ru]?(?:"""|''')$/;

/** The lines, counted from 1, that lie within a file's documentation strings. */
export function docstringLines(text: string): Set<number> {
  const lines = new Set<number>();
  let [line, at] = [1, 0];
  for (const { kind, start, end } of scanPassages(text, 'python')) {
    if (kind !== 'text' || !OPENS_DOCUMENTATION.test(text.slice(Math.max(0, start - 80), start + 3))) continue;
    line += countOccurrences(text.slice(at, start), '\n');
    at = start;
    for (let within = countOccurrences(text.slice(start, end), '\n'); within > 0; within--) lines.add(line + within);
  }
  return lines;
}
