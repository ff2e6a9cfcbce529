import type { PatchHunk, Sign } from './read-hunks.ts';

/** A line that some hunk showed. The sign compares with the file before the first patch. */
export interface KnownLine {
  sign: Sign;
  /** In the file as it is now. For a removed line, that of the line which follows it. */
  number: number;
  text: string;
}

/** The known lines after one more patch, in order. Undefined when it contradicts them. */
export function afterHunks(known: readonly KnownLine[], hunks: readonly PatchHunk[]): KnownLine[] | undefined {
  const result: KnownLine[] = [];
  let next = 0;
  let growth = 0;
  /** Moves on to the old line `old`, and keeps what lies before it. */
  const keepUpTo = (old: number): void => {
    for (
      let line = known[next];
      line && (line.number < old || (line.number === old && line.sign === '-'));
      line = known[++next]
    )
      result.push({ ...line, number: line.number + growth });
  };
  for (const hunk of hunks) {
    let old = hunk.oldStart;
    keepUpTo(old);
    // Hunks that were picked from a larger diff keep its numbers, which are those that the reader sees.
    if (known.length === 0) growth = Math.max(hunk.newStart, endOf(result)) - old;
    for (const { sign, text } of hunk.lines) {
      keepUpTo(old);
      if (sign === '+') {
        result.push({ sign, number: old + growth++, text });
        continue;
      }
      const earlier = known[next]?.number === old ? known[next++] : undefined;
      if (earlier && earlier.text.trimEnd() !== text.trimEnd()) return undefined;
      if (sign === ' ') result.push({ sign: earlier?.sign ?? ' ', number: old + growth, text });
      else if (earlier?.sign !== '+') result.push({ sign, number: old + growth, text });
      if (sign === '-') growth--;
      old++;
    }
  }
  keepUpTo(Number.POSITIVE_INFINITY);
  return result;
}

/** The number of the first line after these. */
export function endOf(lines: readonly KnownLine[]): number {
  const last = lines.at(-1);
  return last ? last.number + (last.sign === '-' ? 0 : 1) : 1;
}

/** The file as it is now, with a blank line for each that is not known. */
export function textOf(lines: readonly KnownLine[]): string {
  let next = 1;
  return lines
    .filter(({ sign }) => sign !== '-')
    .map(({ number, text }) => {
      const gap = '\n'.repeat(number - next);
      next = number + 1;
      return `${gap}${text}\n`;
    })
    .join('');
}

/** One diff from the file before the first patch to the file now. */
export function diffOf(lines: readonly KnownLine[]): string {
  const runs: KnownLine[][] = [];
  for (const line of lines) {
    const run = runs.at(-1);
    if (run && line.number === endOf(run)) run.push(line);
    else runs.push([line]);
  }
  let growth = 0;
  const hunks = runs.map((run) => {
    const start = run[0]?.number ?? 1;
    const [old = 0, now = 0] = ['+', '-'].map((other) => run.filter(({ sign }) => sign !== other).length);
    const header = `@@ -${Math.max(1, start - growth)},${old} +${start},${now} @@\n`;
    growth += now - old;
    return header + run.map(({ sign, text }) => `${sign}${text}\n`).join('');
  });
  return `--- old\n+++ new\n${hunks.join('')}`;
}
