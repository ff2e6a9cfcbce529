import { LappingError } from '../../model/error.ts';
import { countOccurrences } from '../../model/lines.ts';

const MAX_LINES = 2_000_000;
const ESCAPE = '\x1b';
const COLOUR = new RegExp(`${ESCAPE}\\[[\\d;]*m`, 'g');
const COLOURED_HEADER = new RegExp(`(^|\\n)${ESCAPE}\\[[\\d;]*m(diff |@@ |--- )`);

export const REMAKE_PATCH =
  'Make it again with `git diff`, `git format-patch` or `diff -ruN`, and pass it on unedited.';

/** A patch's lines, and the place that its reader has come to. */
export class PatchLines {
  private readonly lines: string[];
  private index = 0;

  constructor(
    text: string,
    private readonly name: string,
  ) {
    if (countOccurrences(text, '\n') > MAX_LINES)
      throw new LappingError(`${name} has more than the limit of ${MAX_LINES} lines.`, 'Review it in parts.');
    this.lines = (COLOURED_HEADER.test(text) ? text.replace(COLOUR, '') : text).split('\n');
    if (this.lines.at(-1) === '') this.lines.pop();
  }

  /** Without a carriage return, which Windows adds to every line. Undefined past the end. */
  peek(ahead = 0): string | undefined {
    return this.lines[this.index + ahead]?.replace(/\r\r?$/, '');
  }

  /** Pasting from a terminal pads lines, and `a.js ` would be a file of no known language. */
  peekHeader(): string | undefined {
    return this.peek()?.trimEnd();
  }

  take(): string | undefined {
    const line = this.peek();
    this.index++;
    return line;
  }

  /** It names the line and never quotes it, since it may hold a secret. */
  refusal(problem: string, suggestion = REMAKE_PATCH): LappingError {
    const place = this.index < this.lines.length ? `line ${this.index + 1}` : 'at its end';
    return new LappingError(`${this.name}, ${place}: ${problem}.`, suggestion);
  }
}
