import type { Paint } from '../paint.ts';
import { WIDTH, wrap } from '../wrap.ts';

const GAP = '  ';

/** A name, and then figures. */
export type Row = [name: string, ...figures: string[]];

/** The first row is the heading. A name that leaves no room for its figures gets lines of its own, and is never cut. */
export function table(rows: readonly Row[], paint: Paint): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const figuresOf = ([, ...figures]: Row): string =>
    figures.map((figure, index) => `${GAP}${figure.padStart(widthOf(index + 1))}`).join('');
  const room = WIDTH - Math.max(...rows.map((row) => figuresOf(row).length));
  const nameWidth = Math.max(0, ...rows.map(([{ length }]) => (length <= room ? length : 0)));
  return rows.flatMap((row, index) => {
    const [name] = row;
    const lines =
      name.length <= room
        ? [`${name.padEnd(nameWidth)}${figuresOf(row)}`]
        : [...wrap(name), `${' '.repeat(nameWidth)}${figuresOf(row)}`];
    return index === 0 ? lines.map((line) => paint('bold', line)) : lines;
  });
}
