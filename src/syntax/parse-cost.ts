import { countOccurrences, eachLine } from '../model/lines.ts';

/** A tree takes up to 200 bytes for each character. */
const MAX_CHARACTERS = 512 * 1024;
/** One line of 20,000 characters. */
const MAX_REREAD = 4e8;

/**
 * The parser cannot be interrupted, and reads on to the end of the line or the file at each pattern or comment that
 * is never closed. So this bounds its time as well as its memory.
 */
export function isCheapToParse(text: string): boolean {
  if (text.length > MAX_CHARACTERS) return false;
  const unclosed = text.slice(text.lastIndexOf('*/') + 1);
  let reread = countOccurrences(unclosed, '/*') * unclosed.length * 10;
  for (const line of eachLine(text)) reread += line.length ** 2;
  return reread <= MAX_REREAD;
}
